/* Holds an executable's runs in native code to its run in the interpreter. */
#pragma once

#include "tests/support/guests.h"

/* Returns the interpreter's run, once the others have agreed with it. */
sy_test_run sy_test_run_on_every_tier(const sy_module *module, sy_options options);

/* The options for a guest whose one argument says what it is to do. They borrow *argument. */
sy_options sy_test_options_with_argument(const char *const *argument);

/* Runs a guest with that argument on every tier. It must give that transcript. */
void sy_test_expect_guest(const sy_module *module, const char *argument, const char *expected);
