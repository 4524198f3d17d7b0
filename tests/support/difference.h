/* Comparing two runs of one program. */
#ifndef SY_TESTS_SUPPORT_DIFFERENCE_H
#define SY_TESTS_SUPPORT_DIFFERENCE_H

#include "tests/support/run.h"

/* What the runs disagree on, or NULL. Where the heap limit strikes depends on what the collector
 * has found, so a run that ends there need only have printed the start of what the other did. */
const char *sy_test_difference(const sy_test_run *first, const sy_test_run *second);

/* Fails the test if there is a difference, and shows the description. */
void sy_test_agree(const sy_test_run *expected, const sy_test_run *run, const char *description);

/* Fails the test unless the bytes are refused with an error, or make a module that survives being
 * written out and runs the same optimised and not, watched or not. */
void sy_test_any_program(sy_language language, const char *bytes, size_t length);

#endif
