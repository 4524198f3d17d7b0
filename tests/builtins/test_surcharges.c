/* The published surcharges. A change to one of these needs a new SY_COST_MODEL. */
#include <stdlib.h>
#include <string.h>

#include "tests/support/expect.h"
#include "vm/stack/bytecode/module.h"

#define SETUP                                                                                    \
    "var s63 = repeat(\"a\", 63); var s640 = repeat(\"a\", 640); var twin = repeat(\"a\", 640);" \
    "var l7 = [1] * 7; var l80 = [1] * 80; var other80 = [1] * 80; var words = [\"a\"] * 80;"    \
    "var nested = [[]] * 16; var nested_twin = clone(nested); var stack = Stack(l80);"           \
    "var v = Vector(l80); var w = Vector(l80); var huge = pow(10.5, 300); var spaced = "         \
    "repeat(\"a \", 320);"                                                                       \
    "var m = Map(); for (var i = 0; i < 16; i = i + 1) m[i] = i;"

/* The count, less one for each instruction that is written: with no branch after the setup, what
 * a statement adds to this is its surcharge. */
static uint64_t excess(sy_dialect dialect, const char *statement) {
    const char *source = sy_test_format("%s%s", SETUP, statement);
    sy_options options = sy_default_options();
    options.input = sy_test_format("%0640d", 1);
    options.input_length = 640;
    sy_test_run run = sy_test_run_as(dialect, source, options);
    assert_null(strstr(run.transcript, "! "));
    uint64_t count = sy_expect_under(options, dialect, source, run.transcript);
    sy_test_run_free(&run);
    sy_module *module = sy_test_module(dialect, source);
    uint64_t written = sy_bytecode_of(module)->functions[SY_MAIN_FUNCTION].length;
    sy_module_free(module);
    return count - written;
}

static void expect_surcharge(const char *statement, int expected) {
    for (sy_dialect dialect = SY_AS_LOX; dialect <= SY_AS_LOX_WITH_INTS; dialect++) {
        int surcharge = (int)(excess(dialect, statement) - excess(dialect, ""));
        if (surcharge != expected) {
            fail_msg("%s has a surcharge of %d, not %d", statement, surcharge, expected);
        }
    }
}

static void test_small_and_simple_work_is_free(void **state) {
    (void)state;
    expect_surcharge(
        "1 + 2.5; 4611686018427387904 % 7; 123456789.5 % 3; huge < 1; l80[3]; s640[9]; v[0] = 1;",
        0);
    expect_surcharge("s63 + \"\"; l7 + []; l7 * 1; l7 == l7 + []; s63 == s63 + \"\"; m[s63]; "
                     "Vector(l7) * 2; Stack(l7);",
                     0);
    expect_surcharge("s640 == s640; s640 == s63; l80 == l80; l80 == l7; [2] == [1];", 0);
    expect_surcharge("print s63; print huge; print l7; write(0.1); eprint(Vector([1, 2, 3]));", 0);
    expect_surcharge("len(s640); push(l80, 1); peek(l80); pop(l80); ord(\"a\"); chr(1); has(m, 1); "
                     "remove(m, 1); Map();",
                     0);
    expect_surcharge("floor(1.5); ceil(1.5); round(1.5); abs(1); sqrt(2); min(1, 2); max(1, 2); "
                     "random(); readByte();",
                     0);
    expect_surcharge("bitAnd(1, 1); bitOr(1, 1); bitXor(1, 1); bitNot(1); shiftLeft(1, 1); "
                     "shiftRight(1, 1); str(s640);",
                     0);
}

static void test_operators_pay_by_size(void **state) {
    (void)state;
    expect_surcharge("s63 + \"a\";", 1);
    expect_surcharge("s640 + s640;", 20);
    expect_surcharge("l7 + [1];", 1);
    expect_surcharge("l80 * 3;", 30);
    expect_surcharge("v / w;", 10);
    expect_surcharge("stack - stack;", 40);
    expect_surcharge("s640 == twin;", 10);
    expect_surcharge("v == w;", 10);
    expect_surcharge("l80 == other80;", 40);
    expect_surcharge("other80[16] = 2; l80 == other80;", 8);
    expect_surcharge("nested == nested_twin;", 2 * (4 + 96));
    expect_surcharge("[s63] * 8 == [s63 + \"\"] * 8;", 2 + 4 + 24);
    expect_surcharge("class A { a() {} b() {} c() {} d() {} e() {} f() {} g() {} h() {} }"
                     "class B < A {}",
                     2 * 8 + 5);
    expect_surcharge("m[s640] = 1; m[s640]; has(m, s640); remove(m, s640);", 40);
    expect_surcharge("4611686018427387904 % 0.5;", 0);
    expect_surcharge("4611686018427387904 % 0.25;", 2);
    expect_surcharge("huge % 1;", 30);
}

static void test_text_pays_by_what_it_holds(void **state) {
    (void)state;
    expect_surcharge("print s640;", 10);
    expect_surcharge("print l80;", 16 + 80 * 2 + 3);
    expect_surcharge("print v;", 2 + 80 * 4 + 11);
    expect_surcharge("str(1);", 1 + 2);
    expect_surcharge("str(0.5);", 1 + 4);
    expect_surcharge("str(huge);", 1 + 64);
    expect_surcharge("str([nil, []]);", 1 + 16 + 2 + 16);
    expect_surcharge("fixed(0.5, 2);", 1 + 4);
    expect_surcharge("fixed(0.5, 20);", 1 + 64 + 22 * 3);
    expect_surcharge("join(words, \",\");", 4 + 80 + 2);
    expect_surcharge("join(l80, \",\");", 4 + 80 * 2 + 2);
}

static void test_builtins_pay_flat_and_by_size(void **state) {
    (void)state;
    expect_surcharge("readLine();", 2 + 10);
    expect_surcharge("readWord();", 2 + 80);
    expect_surcharge("readNumber();", 2 + 80 + 3 + 320);
    expect_surcharge("number(\"1.5\");", 3);
    expect_surcharge("number(\"1e5\");", 3 + 64);
    expect_surcharge("number(s640);", 80 + 3 + 320 + 64);
    expect_surcharge("slice(l80, 8);", 1 + 9);
    expect_surcharge("substr(s640, 0, 128);", 1 + 2);
    expect_surcharge("repeat(\"a\", 1024);", 1 + 16);
    expect_surcharge("repeat(\"a\", 1048576);", 1 + 16384);
    expect_surcharge("Stack(l80);", 10);
    expect_surcharge("Vector(l80);", 20);
    expect_surcharge("keys(m);", 4);
    expect_surcharge("sort(l7);", 8);
    expect_surcharge("sort(l80);", 8 + 7 * 80);
    expect_surcharge("sort(words);", 8 + 7 * 240);
    expect_surcharge("sort([s640, twin]);", 8 + 20);
    expect_surcharge("clone(l80);", 12 + 10 + 20);
    expect_surcharge("clone(m);", 12 + 2 * (1 + 2 + 64));
    expect_surcharge("clone(nested);", 12 + 2 * (1 + 2 + 256));
    expect_surcharge("indexOf(s640, \"aa\");", 12);
    expect_surcharge("indexOf(s640, \"b\");", 12 + 10);
    expect_surcharge("indexOf(s640, \"ab\");", 12 + 320);
    expect_surcharge("split(spaced);", 12 + 80 + 40 * 48);
    expect_surcharge("split(s640, \"ab\");", 12 + 320);
    expect_surcharge("compare(s640, twin);", 10);
    expect_surcharge("sin(1); pow(2, 2); atan2(1, 1); log(1);", 4 * 8);
    expect_surcharge("mulmod(2, 3, 5);", 2);
    expect_surcharge("powmod(2, 255, 5);", 16);
    expect_surcharge("type(1);", 1);
    expect_surcharge("clock();", 64);
}

static void test_ordering_pays_for_each_comparison(void **state) {
    (void)state;
    expect_surcharge("compare([1, s640, [2]], [1, twin, [3]]);", 4 + 1 + (3 + 10) + (4 + 1));
    expect_surcharge("compare([1, 2], [2, 1]);", 4 + 1);
    expect_surcharge("sort([[2], [1]]);", 8 + 4 + 1);
    expect_surcharge("sort(nested);", 8 + 32 * 4);
    expect_surcharge("heapPush(l80, 1);", 2 + 1);
    expect_surcharge("heapPush(l80, 0);", 2 + 6);
    expect_surcharge("heapPop(words);", 2 + 2 * 3);
    expect_surcharge("sortBy([], abs);", 26);
    expect_surcharge("sortBy(l80, abs);", 26 + 80 * 17 + 20 + 7 * 80);
    expect_surcharge("sortBy(words, str);", 26 + 80 * 17 + 20 + 7 * 240);
}

static void test_edits_and_list_keys_pay_by_size(void **state) {
    (void)state;
    expect_surcharge("insert(l80, 80, 1); removeAt(l80, 73); reverse(l7);", 0);
    expect_surcharge("insert(l80, 0, 1);", 10);
    expect_surcharge("removeAt(l80, 0);", 9);
    expect_surcharge("reverse(l80);", 20);
    expect_surcharge("reverse(s640); upper(s640); lower(s640);", 3 * (4 + 80));
    expect_surcharge("trim(s640);", 4 + 10);
    expect_surcharge("trim(repeat(\" \", 640));", (1 + 10) + 4 + 80);
    expect_surcharge("replace(s640, \"ab\", \"\");", 12 + 320 + 10);
    expect_surcharge("replace(s640, \"a\", \"bc\");", 12 + 10 + 80 * 48 + 20);
    expect_surcharge("m[[1, s640]];", 4 + 2 * 2 + 10);
    expect_surcharge("m[l80] = 1; keys(m);", 2 * (4 + 80 * 2) + 4);
}

static uint64_t count_with_strings(int length, const char *statement) {
    sy_options options = sy_default_options();
    options.limits.output_bytes = SY_UNLIMITED;
    sy_test_run run = sy_test_run_as(
        SY_AS_LOX,
        sy_test_format("var a = repeat(\"x\", %d); var b = a + \"\"; %s", length, statement),
        options);
    assert_int_equal(run.result.status, SY_OK);
    uint64_t count = run.result.stats.instructions;
    sy_test_run_free(&run);
    return count;
}

static void test_strings_pay_in_proportion_up_to_a_mebibyte(void **state) {
    (void)state;
    for (int length = 1 << 10; length <= 1 << 20; length <<= 10) {
        uint64_t setup = count_with_strings(length, "");
        assert_int_equal(count_with_strings(length, "a + b;") - setup, 4 + 2 * length / 64);
        assert_int_equal(count_with_strings(length, "a == b;") - setup, 4 + length / 64);
        assert_int_equal(count_with_strings(length, "print a;") - setup, 2 + length / 64);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_small_and_simple_work_is_free),
        cmocka_unit_test(test_operators_pay_by_size),
        cmocka_unit_test(test_text_pays_by_what_it_holds),
        cmocka_unit_test(test_builtins_pay_flat_and_by_size),
        cmocka_unit_test(test_ordering_pays_for_each_comparison),
        cmocka_unit_test(test_edits_and_list_keys_pay_by_size),
        cmocka_unit_test(test_strings_pay_in_proportion_up_to_a_mebibyte),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
