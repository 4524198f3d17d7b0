/* Conversions between numbers and text, held to known cases and to the C library. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "vm/support/hash.h"
#include "vm/support/number.h"

enum { ROUNDS = 40000 };

static uint64_t draw(uint64_t round, uint64_t purpose) {
    return sy_hash_words(0x2545F4914F6CDD1DU, round, purpose);
}

/* Any finite float, an ordinary one, a short decimal and a short binary fraction, in turn. */
static double draw_float(uint64_t round) {
    uint64_t bits = draw(round, 0);
    double value;
    memcpy(&value, &bits, sizeof value);
    switch (round % 4) {
    case 0:
        return isfinite(value) ? value : 1;
    case 1:
        return ldexp((double)(int64_t)bits, (int)(draw(round, 1) % 120) - 100);
    case 2:
        return (double)(bits % 10000000) / pow(10, (double)(draw(round, 1) % 12));
    default:
        return ldexp((double)(bits % 100000), -(int)(draw(round, 1) % 24));
    }
}

static sy_text text_of(const char *text) {
    return (sy_text){text, strlen(text)};
}

static void expect_text(double value, const char *expected) {
    char text[SY_NUMBER_TEXT_BYTES + 1] = {0};
    sy_format_float(value, text);
    assert_string_equal(text, expected);
}

static void expect_parsed_as_libc(const char *text) {
    double value = NAN;
    double expected = strtod(text, NULL);
    if (!sy_parse_float(text_of(text), &value) || value != expected ||
        signbit(value) != signbit(expected)) {
        fail_msg("%s read as %a, not %a", text, value, expected);
    }
}

static void test_floats_are_spelled_as_documented(void **state) {
    (void)state;
    expect_text(0, "0");
    expect_text(-0.0, "-0");
    expect_text(11, "11");
    expect_text(-2.5, "-2.5");
    expect_text(0.1 + 0.2, "0.30000000000000004");
    expect_text(0.000001, "0.000001");
    expect_text(-0.0000012345678901234567, "-0.0000012345678901234567");
    expect_text(1e-7, "1e-7");
    expect_text(1.5e-7, "1.5e-7");
    expect_text(0x1p63, "9223372036854775808");
    expect_text(1e20, "100000000000000000000");
    expect_text(nextafter(1e21, 0), "999999999999999868928");
    expect_text(1e21, "1e+21");
    expect_text(1e23, "1e+23");
    expect_text(DBL_MAX, "1.7976931348623157e+308");
    expect_text(DBL_MIN, "2.2250738585072014e-308");
    expect_text(5e-324, "5e-324");
    expect_text(-NAN, "nan");
    expect_text(INFINITY, "inf");
    expect_text(-INFINITY, "-inf");
}

static int significant_digits(const char *text) {
    int count = 0;
    for (text += strspn(text, "-0."); *text != '\0' && *text != 'e'; text++) {
        count += *text != '.';
    }
    return count;
}

static void expect_shortest(double value) {
    char text[SY_NUMBER_TEXT_BYTES + 1] = {0};
    char reference[64];
    sy_format_float(value, text);
    assert_true(strtod(text, NULL) == value);
    expect_parsed_as_libc(text);
    if (value == floor(value) && fabs(value) < 1e21) {
        snprintf(reference, sizeof reference, "%.0f", value);
        assert_string_equal(text, reference);
        return;
    }
    int digits = significant_digits(text);
    snprintf(reference, sizeof reference, "%.*e", digits - 2, value);
    assert_true(digits == 1 || strtod(reference, NULL) != value);
    snprintf(reference, sizeof reference, "%.*e", digits - 1, value);
    assert_true(strtod(reference, NULL) != value ||
                strtold(reference, NULL) == strtold(text, NULL));
}

static void test_float_text_is_the_shortest_and_nearest_that_reads_back(void **state) {
    (void)state;
    for (uint64_t round = 0; round < ROUNDS; round++) {
        expect_shortest(draw_float(round));
    }
    for (int exponent = -1074; exponent <= 1023; exponent++) {
        expect_shortest(ldexp(1, exponent));
        expect_shortest(nextafter(ldexp(1, exponent), 0));
    }
}

static void test_fixed_agrees_with_printf(void **state) {
    (void)state;
    for (uint64_t round = 0; round < ROUNDS; round++) {
        double value = round == 0 ? -DBL_MAX : draw_float(round);
        int decimals = round % 100 == 0 ? SY_MAXIMUM_DECIMALS : (int)(draw(round, 2) % 22);
        char text[SY_FIXED_TEXT_BYTES];
        char reference[SY_FIXED_TEXT_BYTES];
        text[sy_format_fixed(value, decimals, text)] = '\0';
        snprintf(reference, sizeof reference, "%.*f", decimals, value);
        assert_string_equal(text, reference);
    }
}

static void test_parsing_agrees_with_strtod(void **state) {
    (void)state;
    char text[1200];
    for (uint64_t round = 0; round < ROUNDS; round++) {
        int range = round % 2 == 0 ? 30 : 350;
        snprintf(text, sizeof text, "%" PRIu64 "e%d", draw(round, 0) >> draw(round, 1) % 64,
                 (int)(draw(round, 2) % (uint64_t)(2 * range)) - range);
        expect_parsed_as_libc(text);
        snprintf(text, sizeof text, "%.*f", (int)(round % 25), draw_float(round));
        expect_parsed_as_libc(text);
    }
    const char *const cases[] = {"-0",
                                 "+.5",
                                 "5.",
                                 "00.00",
                                 "1E5",
                                 "9007199254740993",
                                 "1e999",
                                 "1e-999",
                                 "0e99999999999999999999",
                                 "1e99999999999999999999",
                                 "1e-99999999999999999999"};
    for (size_t index = 0; index < SY_COUNT_OF(cases); index++) {
        expect_parsed_as_libc(cases[index]);
    }
    /* A tie, and then a far digit that breaks it. */
    for (int last = 0; last <= 1; last++) {
        snprintf(text, sizeof text, "9007199254740993.%01000d", last);
        expect_parsed_as_libc(text);
    }
}

static void test_ints_go_both_ways(void **state) {
    (void)state;
    for (uint64_t round = 0; round < ROUNDS; round++) {
        int64_t value =
            round < 2 ? (int64_t)(INT64_MAX + round) : (int64_t)draw(round, 0) >> round % 64;
        char text[SY_NUMBER_TEXT_BYTES + 1] = {0};
        char reference[SY_NUMBER_TEXT_BYTES];
        sy_format_int(value, text);
        snprintf(reference, sizeof reference, "%" PRId64, value);
        assert_string_equal(text, reference);
        int64_t parsed = 0;
        assert_true(sy_parse_int(text_of(text), &parsed));
        assert_int_equal(parsed, value);
    }
}

static void test_other_text_is_refused(void **state) {
    (void)state;
    int64_t integer;
    double real;
    const char *const neither[] = {"",   "-",   "+",     ".",   "e5",   "1e",  "1e+", " 1",
                                   "1 ", "1,5", "1.2.3", "--1", "0x10", "nan", "inf"};
    for (size_t index = 0; index < SY_COUNT_OF(neither); index++) {
        assert_false(sy_parse_int(text_of(neither[index]), &integer));
        assert_false(sy_parse_float(text_of(neither[index]), &real));
    }
    assert_false(sy_parse_int(text_of("1.0"), &integer));
    assert_false(sy_parse_int(text_of("9223372036854775808"), &integer));
    assert_false(sy_parse_int(text_of("-9223372036854775809"), &integer));
    assert_false(sy_parse_int(text_of("18446744073709551617"), &integer));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_floats_are_spelled_as_documented),
        cmocka_unit_test(test_float_text_is_the_shortest_and_nearest_that_reads_back),
        cmocka_unit_test(test_fixed_agrees_with_printf),
        cmocka_unit_test(test_parsing_agrees_with_strtod),
        cmocka_unit_test(test_ints_go_both_ways),
        cmocka_unit_test(test_other_text_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
