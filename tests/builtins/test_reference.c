/* The manual's pages on builtins, values and limits agree with the product. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/expect.h"
#include "vm/stack/bytecode/builtin_table.h"

static char *read_page(const char *path) {
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    char *text = NULL;
    size_t capacity = 0;
    assert_true(getdelim(&text, &capacity, '\0', file) > 0);
    fclose(file);
    return text;
}

/* Checks a signature such as "slice(sequence, start, end?)", and returns its builtin. */
static sy_builtin check_signature(const char *signature) {
    size_t name_length = strcspn(signature, "(");
    sy_builtin builtin = sy_builtin_find(signature, name_length);
    assert_int_not_equal(builtin, SY_BUILTIN_COUNT);
    int most = signature[name_length + 1] != ')';
    int optional = 0;
    for (const char *next = signature; *next != ')'; next++) {
        most += *next == ',';
        optional += *next == '?';
    }
    assert_int_equal(most, sy_builtins[builtin].most_arguments);
    assert_int_equal(most - optional, sy_builtins[builtin].fewest_arguments);
    return builtin;
}

static void test_each_builtin_is_listed_once_with_its_arguments(void **state) {
    (void)state;
    char *page = read_page("docs/student/builtins.md");
    int listings[SY_BUILTIN_COUNT] = {0};
    for (const char *row = page; (row = strstr(row, "\n| `")) != NULL; row++) {
        const char *cell_end = strstr(row, " | ");
        for (const char *next = row; (next = strstr(next, " `")) != NULL && next < cell_end;
             next++) {
            listings[check_signature(next + 2)]++;
        }
    }
    for (int builtin = 0; builtin < SY_BUILTIN_COUNT; builtin++) {
        if (listings[builtin] != 1) {
            fail_msg("%s is listed %d times", sy_builtins[builtin].name, listings[builtin]);
        }
    }
    free(page);
}

/* An example's comments are its output. */
static void run_example(const char *source) {
    const char *expected = "";
    for (const char *comment = source; (comment = strstr(comment, "// ")) != NULL; comment++) {
        expected =
            sy_test_format("%s%.*s\n", expected, (int)strcspn(comment + 3, "\n"), comment + 3);
    }
    assert_string_not_equal(expected, "");
    sy_expect(SY_AS_LOX, source, expected);
}

static void test_the_examples_print_what_they_say(void **state) {
    (void)state;
    const char *const paths[] = {"docs/student/builtins.md", "docs/student/values.md",
                                 "docs/student/limits.md"};
    for (size_t index = 0; index < SY_COUNT_OF(paths); index++) {
        char *page = read_page(paths[index]);
        int examples = 0;
        for (char *source = page; (source = strstr(source, "```lox\n")) != NULL; examples++) {
            source += strlen("```lox\n");
            char *end = strstr(source, "```");
            *end = '\0';
            run_example(source);
            source = end + 1;
        }
        assert_int_not_equal(examples, 0);
        free(page);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_builtin_is_listed_once_with_its_arguments),
        cmocka_unit_test(test_the_examples_print_what_they_say),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
