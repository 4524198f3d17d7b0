/* A temporary folder for each test. */
#pragma once

#include <stddef.h>

/* A cmocka set-up and tear-down. Between them the working directory is a new, empty folder, HOME
 * and TMPDIR are inside it, the build's programs come first on PATH, and REPOSITORY is the
 * repository's root. */
int sy_scratch_enter(void **state);
int sy_scratch_leave(void **state);

#define SY_SCRATCH_TEST(test) \
    cmocka_unit_test_setup_teardown(test, sy_scratch_enter, sy_scratch_leave)

/* Also makes the folders that lead to the file. */
void sy_scratch_write(const char *path, const char *text);
