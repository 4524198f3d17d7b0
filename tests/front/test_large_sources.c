/* Sources at the limits, and ones that anything quadratic or recursive would not get through. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/modules.h"
#include "vm/support/base.h"
#include "vm/support/hash.h"

/* AddressSanitizer's padding makes each frame several times larger. */
enum { STACK_BYTES = (SY_ADDRESS_SANITIZER ? 3 : 1) << 20 };

typedef struct {
    sy_language language;
    const char *source;
    sy_module *module;
    sy_errors errors;
} compilation;

static void *compile(void *context) {
    compilation *job = context;
    sy_compile(job->language, job->source, strlen(job->source), &job->module, &job->errors);
    return NULL;
}

/* Compiles on a small stack, and frees the source. `error` ends the only error, or is NULL. */
static void check(sy_language language, char *source, const char *error) {
    compilation job = {.language = language, .source = source};
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    assert_int_equal(pthread_create(&thread, &attributes, compile, &job), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    const char *message = job.errors.count == 0 ? "" : job.errors.items[0].message;
    if (error == NULL) {
        assert_string_equal(message, "");
        assert_non_null(job.module);
    } else {
        assert_int_equal(job.errors.count, 1);
        assert_string_equal(message + strlen(message) - SY_MIN(strlen(error), strlen(message)),
                            error);
    }
    sy_module_free(job.module);
    sy_errors_free(&job.errors);
    free(source);
}

static void test_nesting_on_both_sides_of_the_limit(void **state) {
    (void)state;
    static const char *const forms[][4] = {
        {"(", "1", ")", ";"},
        {"[", "", "]", ";"},
        {"!", "1", "", ";"},
        {"-", "a", "", ";"},
        {"a = ", "1", "", ";"},
        {"a.b = ", "1", "", ";"},
        {"f(", "1", ")", ";"},
        {"a[", "1", "]", ";"},
        {"1 or 1 and 1 == 1 < 1 + 1 * a.m(", "1", ")", ";"},
        {"{", "print (1);", "}", ""},
        {"if (a) ", "1;", "", ""},
        {"if (a) {} else { ", "1;", "}", ""},
        {"while (a) {", "1;", "}", ""},
        {"for (;;) ", "1;", "", ""},
        {"fun f(p#) {", "p0;", "}", ""},
        {"class A < B { m() {", "super.m();", "}}", ""},
    };
    static const size_t depths[] = {SY_MAXIMUM_NESTING, SY_MAXIMUM_NESTING + 1, 20000};
    for (size_t form = 0; form < SY_COUNT_OF(forms); form++) {
        for (size_t index = 0; index < SY_COUNT_OF(depths); index++) {
            const char *const *parts = forms[form];
            check(SY_LANGUAGE_LOX,
                  SY_TEST_GENERATE({parts[0], depths[index]}, {parts[1], 1},
                                   {parts[2], depths[index]}, {parts[3], 1}),
                  index == 0 ? NULL : "Nested too deeply: the limit is 500 levels.");
        }
    }
}

static void test_chains_are_not_nesting(void **state) {
    (void)state;
    static const char *const forms[][3] = {
        {"", "if (a) {} else ", "{}"}, {"", "1 + ", "1;"}, {"", "a or b and ", "c;"},
        {"a", ".m()[0]()", ";"},       {"[", "#,", "];"},
    };
    for (size_t form = 0; form < SY_COUNT_OF(forms); form++) {
        const char *const *parts = forms[form];
        check(SY_LANGUAGE_LOX, SY_TEST_GENERATE({parts[0], 1}, {parts[1], 50000}, {parts[2], 1}),
              NULL);
    }
}

static void test_many_variables(void **state) {
    (void)state;
    enum { COUNT = 100000 };
    check(SY_LANGUAGE_LOX, SY_TEST_GENERATE({"var g# = \"s#\";", COUNT}), NULL);
    check(SY_LANGUAGE_LOX,
          SY_TEST_GENERATE({"for (;;) {", 1}, {"var v#;break;", COUNT}, {"fun f() { fun g() {", 1},
                           {"v#;g#;", COUNT}, {"}}}", 1}),
          NULL);
}

static void test_captures_through_deep_nesting_are_bounded(void **state) {
    (void)state;
    for (size_t variables = 4096; variables <= 4097; variables++) {
        check(SY_LANGUAGE_LOX,
              SY_TEST_GENERATE({"{", 1}, {"var v#;", variables}, {"fun f() {", 256},
                               {"v#;", variables}, {"}", 257}),
              variables == 4096 ? NULL : "Too many closure variables in the program.");
    }
}

static void test_many_labels_functions_and_captures(void **state) {
    (void)state;
    enum { COUNT = 100000 };
    check(SY_LANGUAGE_ASSEMBLY, SY_TEST_GENERATE({"JUMP l#\n", COUNT}, {"l#:", COUNT}), NULL);
    check(SY_LANGUAGE_ASSEMBLY, SY_TEST_GENERATE({"CALL f#\n.func f# 0\n.end\n", COUNT}), NULL);
    check(SY_LANGUAGE_ASSEMBLY,
          SY_TEST_GENERATE({"CLOSURE f\n", COUNT}, {".func f 0\n", 1},
                           {".capture local #\n", COUNT}, {".end", 1}),
          NULL);
}

static void test_source_size_on_both_sides_of_the_limit(void **state) {
    (void)state;
    check(SY_LANGUAGE_LOX, SY_TEST_GENERATE({" ", SY_MAXIMUM_SOURCE_BYTES}), NULL);
    check(SY_LANGUAGE_LOX, SY_TEST_GENERATE({" ", SY_MAXIMUM_SOURCE_BYTES + 1}),
          "The source is 4194305 bytes long, and the limit is 4194304 (4 MiB).");
}

/* An instruction for each byte, with three-byte operands, and nearly the most captures. */
static void test_the_densest_source_encodes_to_a_file_that_loads(void **state) {
    (void)state;
    char *source = SY_TEST_GENERATE({"g#;", 17000}, {"{", 1}, {"var v#;", 2000}, {"fun f(){", 499},
                                    {"v#;", 2000}, {"}", 500}, {"z;", 2020000});
    assert_in_range(strlen(source), SY_MAXIMUM_SOURCE_BYTES - 20000, SY_MAXIMUM_SOURCE_BYTES);
    sy_module *module = sy_test_compile_bytes(SY_LANGUAGE_LOX, source, strlen(source));
    size_t length = 0;
    char *bytes = sy_module_encode(module, &length);
    sy_module_free(module);
    sy_module_free(sy_test_compile_bytes(SY_LANGUAGE_BYTECODE, bytes, length));
    free(bytes);
    free(source);
}

static void check_jumbles(sy_language language, const char *const *words, size_t word_count) {
    int compiled = 0;
    for (uint64_t round = 0; round < 20000; round++) {
        sy_test_piece pieces[13] = {0};
        for (uint64_t index = 0; index <= round % 12; index++) {
            uint64_t draw = sy_hash_words(0x2545F4914F6CDD1DU, round, index);
            pieces[index] = (sy_test_piece){words[draw % word_count], 1};
        }
        char *source = sy_test_generate(pieces);
        compilation job = {.language = language, .source = source};
        compile(&job);
        if (job.module != NULL) {
            sy_test_round_trips(job.module);
            compiled++;
        } else {
            assert_true(job.errors.count > 0 && job.errors.items[0].line > 0);
        }
        sy_module_free(job.module);
        sy_errors_free(&job.errors);
        free(source);
    }
    assert_true(compiled > 100);
}

static void test_jumbled_source_gives_a_module_or_an_error_with_a_place(void **state) {
    (void)state;
    static const char *const lox[] = {
        "a",         "a;",       "a = 1;",    "{}",      "1",       "\"",     "(",
        ")",         "{",        "}",         "[",       "]",       ",",      ".",
        ";",         "=",        "-",         " or ",    "var a",   "fun a(", ") {",
        "class a {", "m() {",    "class b <", "this",    "super.a", "if (a)", "else ",
        "for (",     "for (;;)", "break;",    "return ", "print ",  "\xFF"};
    static const char *const assembly[] = {"\n",
                                           "\n",
                                           "\n",
                                           "a",
                                           "a:",
                                           " ",
                                           "0",
                                           "-1",
                                           "\"",
                                           "\\",
                                           "'",
                                           "@",
                                           ":",
                                           ";",
                                           "DUP\n",
                                           "ICONST ",
                                           "JUMP a\n",
                                           "CALL a\n",
                                           "LOADCONST ",
                                           "LOAD ",
                                           ".func ",
                                           ".end\n",
                                           ".const ",
                                           ".func a 0\n",
                                           ".line ",
                                           "CLOSURE a\n",
                                           "0x",
                                           "\xC2",
                                           ".capture local 0\n",
                                           "CALL_BUILTIN "};
    check_jumbles(SY_LANGUAGE_LOX, lox, SY_COUNT_OF(lox));
    check_jumbles(SY_LANGUAGE_ASSEMBLY, assembly, SY_COUNT_OF(assembly));
}

static void test_guessing_at_misspelt_names_is_bounded(void **state) {
    (void)state;
    char *source = SY_TEST_GENERATE({"a_rather_long_name_for_a_label_#:\n", 1000},
                                    {"JUMP a_rather_long_name_for_a_lable_#\n", 50});
    sy_module *module = NULL;
    sy_errors errors = {0};
    assert_int_equal(sy_compile(SY_LANGUAGE_ASSEMBLY, source, strlen(source), &module, &errors),
                     SY_COMPILE_ERROR);
    assert_int_equal(errors.count, 50);
    assert_non_null(strstr(errors.items[0].message, "Did you mean"));
    assert_null(strstr(errors.items[49].message, "Did you mean"));
    sy_errors_free(&errors);
    free(source);
}

/* The two are counted apart, so their recursions add up. */
static void test_the_deepest_expression_in_the_deepest_statement(void **state) {
    (void)state;
    enum { DEPTH = SY_MAXIMUM_NESTING };
    check(SY_LANGUAGE_LOX,
          SY_TEST_GENERATE({"class A { m(p#) {", DEPTH},
                           {"1 or 1 and 1 == 1 < 1 + 1 * a.m(", DEPTH}, {"p0", 1}, {")", DEPTH},
                           {";", 1}, {"}}", DEPTH}),
          NULL);
    check(SY_LANGUAGE_LOX, SY_TEST_GENERATE({"(", 1000000}),
          "Nested too deeply: the limit is 500 levels.");
}

static void test_errors_on_both_sides_of_their_limit(void **state) {
    (void)state;
    for (size_t count = SY_MAXIMUM_ERRORS; count <= SY_MAXIMUM_ERRORS + 1; count++) {
        for (sy_language language = SY_LANGUAGE_ASSEMBLY; language <= SY_LANGUAGE_LOX; language++) {
            char *source = SY_TEST_GENERATE({"print +;\n", count});
            compilation job = {.language = language, .source = source};
            compile(&job);
            assert_int_equal(job.errors.count, SY_MAXIMUM_ERRORS);
            assert_int_equal(job.errors.omitted, count - SY_MAXIMUM_ERRORS);
            sy_errors_free(&job.errors);
            free(source);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_nesting_on_both_sides_of_the_limit),
        cmocka_unit_test(test_chains_are_not_nesting),
        cmocka_unit_test(test_many_variables),
        cmocka_unit_test(test_captures_through_deep_nesting_are_bounded),
        cmocka_unit_test(test_many_labels_functions_and_captures),
        cmocka_unit_test(test_guessing_at_misspelt_names_is_bounded),
        cmocka_unit_test(test_source_size_on_both_sides_of_the_limit),
        cmocka_unit_test(test_the_densest_source_encodes_to_a_file_that_loads),
        cmocka_unit_test(test_jumbled_source_gives_a_module_or_an_error_with_a_place),
        cmocka_unit_test(test_the_deepest_expression_in_the_deepest_statement),
        cmocka_unit_test(test_errors_on_both_sides_of_their_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
