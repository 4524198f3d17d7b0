/* The builtins that insert into, remove from, reverse and rewrite lists and strings. */
#include "tests/support/expect.h"

static void test_inserting_and_removing_at_each_position(void **state) {
    (void)state;
    sy_expect_program("var a = []; print insert(a, 0, 2); insert(a, 0, 1); insert(a, 2, 4); "
                      "insert(a, 2, 3); print a;"
                      "print [removeAt(a, 1), removeAt(a, 2), removeAt(a, 0), a];",
                      "nil\n[1, 2, 3, 4]\n[2, 4, 1, [3]]");
}

/* A young item that moves within an old list must still be found by the collector. */
static void test_edits_behave_as_slices_do_while_the_collector_runs(void **state) {
    (void)state;
    sy_options options = sy_default_options();
    options.gc.young_bytes = 16384;
    options.gc.promote_age = 3;
    sy_expect_under(options, SY_AS_LOX,
                    "var a = []; var model = [];"
                    "for (var step = 0; step < 600; step = step + 1) {"
                    "  var at = floor(random() * len(a));"
                    "  if (step % 3 == 2) { removeAt(a, at); model = slice(model, 0, at) + "
                    "slice(model, at + 1); }"
                    "  else { insert(a, at, [step]); model = slice(model, 0, at) + [[step]] + "
                    "slice(model, at); }"
                    "  if (step % 50 == 0) { reverse(a); model = clone(model); reverse(a); }"
                    "} print a == model;",
                    "true");
}

static void test_reversing(void **state) {
    (void)state;
    sy_expect_program("var a = [1, 2, 3]; reverse(a); print a;", "[3, 2, 1]");
    sy_expect_value("[reverse([]), reverse([1, 2]), reverse(\"\"), reverse(\"abc\")]",
                    "[[], [2, 1], \"\", \"cba\"]");
    sy_expect_value("reverse(\"abcdefghijklmnopq\")", "qponmlkjihgfedcba");
    sy_expect_value("reverse(\"abcdefghijklmnop\") == \"ponmlkjihgfedcba\"", "true");
}

static void test_letter_case_changes_only_ascii_letters(void **state) {
    (void)state;
    sy_expect_value("upper(\"@AZ[`az{ é1\")", "@AZ[`AZ{ é1");
    sy_expect_value("lower(\"@AZ[`az{ É1 and a longer text\")", "@az[`az{ É1 and a longer text");
}

static void test_trimming(void **state) {
    (void)state;
    sy_expect_value("[trim(\"\"), trim(\"  \"), trim(chr(9) + \" a b\" + chr(13) + chr(10))]",
                    "[\"\", \"\", \"a b\"]");
}

static void test_replacing(void **state) {
    (void)state;
    sy_expect_value("replace(\"banana\", \"an\", \"\")", "ba");
    sy_expect_value("replace(\"aaaaa\", \"aa\", \"aab\")", "aabaaba");
    sy_expect_value("replace(\"abc\", \"abcd\", \"x\")", "abc");
    sy_options options = sy_default_options();
    options.limits.heap_bytes = 100000;
    sy_expect_under(options, SY_AS_LOX, "var s = repeat(\"a\", 20000); replace(s, \"a\", s);",
                    "! heap_limit");
}

static void test_a_program_may_have_its_own_of_these_names(void **state) {
    (void)state;
    assert_int_equal(sy_expect(SY_AS_LOX, "fun reverse(x) { return 7; } print reverse([1]);", "7"),
                     sy_expect(SY_AS_LOX, "fun other(x) { return 7; } print other([1]);", "7"));
    sy_expect(SY_AS_LOX, "print insert(1); fun insert(x) {}", "! Undefined variable 'insert'.");
    sy_expect(SY_AS_LOX, "var upper = upper(\"a\"); print upper;", "A");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_inserting_and_removing_at_each_position),
        cmocka_unit_test(test_edits_behave_as_slices_do_while_the_collector_runs),
        cmocka_unit_test(test_reversing),
        cmocka_unit_test(test_letter_case_changes_only_ascii_letters),
        cmocka_unit_test(test_trimming),
        cmocka_unit_test(test_replacing),
        cmocka_unit_test(test_a_program_may_have_its_own_of_these_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
