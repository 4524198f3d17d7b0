/* Running a command line as a user would type it. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

/* Valid until the next command is run. */
typedef struct {
    int exit_code; /* 128 plus its number for a signal */
    const char *out;
    const char *err;
} sy_outcome;

/* Runs the line with /bin/sh and no input. Fails the test if it has not ended in two minutes. */
sy_outcome sy_shell(const char *line);

#define assert_contains(text, part)                         \
    do {                                                    \
        const char *whole = (text);                         \
        if (strstr(whole, part) == NULL) {                  \
            fail_msg("\"%s\" is not in:\n%s", part, whole); \
        }                                                   \
    } while (0)

/* The command exits with this code, and prints exactly this. */
#define assert_shell(line, code, expected_out, expected_err) \
    do {                                                     \
        sy_outcome ended = sy_shell(line);                   \
        assert_string_equal(ended.err, expected_err);        \
        assert_string_equal(ended.out, expected_out);        \
        assert_int_equal(ended.exit_code, code);             \
    } while (0)

/* The command exits with this code, says this among its errors, and prints nothing else. */
#define assert_refused(line, code, part)         \
    do {                                         \
        sy_outcome ended = sy_shell(line);       \
        assert_contains(ended.err, part);        \
        assert_string_equal(ended.out, "");      \
        assert_int_equal(ended.exit_code, code); \
    } while (0)
