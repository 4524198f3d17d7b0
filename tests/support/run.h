/* Running a program through the library, for tests. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "vm/stackyard.h"

typedef struct {
    sy_result result; /* after a compile error, only its status, exit code and errors are set */
    char *output;     /* standard output, with a NUL after it */
    size_t output_length;
    char *error_output;
    size_t error_output_length;
    /* Both streams, with "<err>" or "<out>" where they change. Unless the status is ok, there
     * follows "! " and a runtime error's message, "exit N", or the status. */
    char *transcript;
} sy_test_run;

/* `options` may be NULL for the defaults. Of its host, only `read` is used. */
sy_test_run sy_test_run_module(const sy_module *module, const sy_options *options);
sy_test_run sy_test_run_source(sy_language language, const char *source, const sy_options *options);
void sy_test_run_free(sy_test_run *run);

/* The first error's message, or "". */
const char *sy_test_message(const sy_test_run *run);

/* Fails the test unless the source compiles. */
sy_module *sy_test_compile(sy_language language, const char *source);
