/* Small programs, held to what they print and how they end. */
#pragma once

#include "tests/support/run.h"
#include "vm/support/base.h"

typedef enum {
    SY_AS_LOX,
    /* Lox's syntax with assembly's numbers: whole literals, and builtins' results, are ints. */
    SY_AS_LOX_WITH_INTS,
    SY_AS_ASSEMBLY,
} sy_dialect;

sy_module *sy_test_module(sy_dialect dialect, const char *source);
sy_test_run sy_test_run_as(sy_dialect dialect, const char *source, sy_options options);

/* Runs the program optimised, unoptimised and under collector stress. Each run must give the
 * transcript, bar a last newline, and the same count, which is returned. */
uint64_t sy_expect_under(sy_options options, sy_dialect dialect, const char *source,
                         const char *expected);
uint64_t sy_expect(sy_dialect dialect, const char *source, const char *expected);

/* With both kinds of numbers. */
void sy_expect_program(const char *source, const char *expected);
void sy_expect_value(const char *expression, const char *expected);

/* The last eight results stay valid. */
const char *sy_test_format(const char *format, ...) SY_PRINTF(1);
