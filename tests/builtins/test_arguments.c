/* What the builtins refuse, and how they say so. */
#include <stdlib.h>
#include <string.h>

#include "tests/support/expect.h"
#include "vm/stack/bytecode/builtin_table.h"

static void test_an_error_names_the_builtin_and_the_argument(void **state) {
    (void)state;
    static const struct {
        const char *call;
        const char *needed;
        int position;
        const char *got;
    } refusals[] = {
        {"exit(256)", "a whole number from 0 to 255", 1, "256"},
        {"exit(-1)", "a whole number from 0 to 255", 1, "-1"},
        {"len(1)", "a list, stack, vector, string or map", 1, "1"},
        {"push(Vector([]), 1)", "a list or stack", 1, "a vector"},
        {"pop(\"a\")", "a list or stack", 1, "the string \"a\""},
        {"peek(nil)", "a list or stack", 1, "nil"},
        {"slice(Stack(), 0)", "a list, vector or string", 1, "a stack"},
        {"slice([1], 2)", "a whole number from 0 to 1", 2, "2"},
        {"slice([1], 0, -1)", "a whole number of at least 0", 3, "-1"},
        {"slice([1], 0, nil)", "a whole number of at least 0", 3, "nil"},
        {"sort(Stack())", "a list", 1, "a stack"},
        {"sortBy(\"ab\", len)", "a list", 1, "the string \"ab\""},
        {"sortBy([], nil)", "a function", 2, "nil"},
        {"heapPush(Stack(), 1)", "a list", 1, "a stack"},
        {"heapPush([], sqrt(-1))", "a number, a string or a list", 2, "nan"},
        {"insert([1], 2, 0)", "a whole number from 0 to 1", 2, "2"},
        {"removeAt([1, 2], -1)", "a whole number from 0 to 1", 2, "-1"},
        {"removeAt([1, 2], 2)", "a whole number from 0 to 1", 2, "2"},
        {"reverse(1)", "a list or a string", 1, "1"},
        {"trim(nil)", "a string", 1, "nil"},
        {"upper(1)", "a string", 1, "1"},
        {"replace(\"a\", \"\", \"b\")", "a string that is not empty", 2, "the string \"\""},
        {"replace(\"a\", \"a\", 1)", "a string", 3, "1"},
        {"compare([], 1)", "a list", 2, "1"},
        {"Stack(1)", "a list or stack", 1, "1"},
        {"Vector(Map())", "a list or stack", 1, "a map"},
        {"has([], 1)", "a map", 1, "a list"},
        {"keys(len)", "a map", 1, "a function"},
        {"remove(true, 1)", "a map", 1, "true"},
        {"number(nil)", "a string or a number", 1, "nil"},
        {"ord(\"ab\")", "a string of one byte", 1, "the string \"ab\""},
        {"ord(\"\")", "a string of one byte", 1, "the string \"\""},
        {"chr(256)", "a whole number from 0 to 255", 1, "256"},
        {"chr(1.5)", "a whole number from 0 to 255", 1, "1.5"},
        {"substr(1, 0)", "a string", 1, "1"},
        {"substr(\"ab\", 3, 1)", "a whole number from 0 to 2", 2, "3"},
        {"substr(\"ab\", 0, -1)", "a whole number of at least 0", 3, "-1"},
        {"join(\"\n\")", "a list or stack", 1, "the string \"\\x0a\""},
        {"join([], 1)", "a string", 2, "1"},
        {"split(\"a\", nil)", "a string", 2, "nil"},
        {"indexOf(\"a\", 1)", "a string", 2, "1"},
        {"indexOf(\"a\", \"a\", -1)", "a whole number of at least 0", 3, "-1"},
        {"compare(nil, 1)", "a string or a number", 1, "nil"},
        {"compare(\"a\", 1)", "a string", 2, "1"},
        {"compare(1, sqrt(-1))", "a number", 2, "nan"},
        {"repeat(1, 1)", "a string, list or stack", 1, "1"},
        {"repeat(\"a\", -1)", "a whole number of at least 0", 2, "-1"},
        {"fixed(1, 101)", "a whole number from 0 to 100", 2, "101"},
        {"floor(nil)", "a number", 1, "nil"},
        {"max(1, nil)", "a number", 2, "nil"},
        {"pow(1, nil)", "a number", 2, "nil"},
        {"bitAnd(1, 0.5)", "a whole number within 64 bits", 2, "0.5"},
        {"bitNot(9223372036854775808)", "a whole number within 64 bits", 1, "9223372036854775808"},
        {"shiftLeft(1, 64)", "a whole number from 0 to 63", 2, "64"},
        {"shiftRight(1, -1)", "a whole number from 0 to 63", 2, "-1"},
        {"powmod(2, -1, 5)", "a whole number of at least 0", 2, "-1"},
    };
    for (size_t index = 0; index < SY_COUNT_OF(refusals); index++) {
        const char *call = refusals[index].call;
        sy_expect_value(call, sy_test_format("! %.*s() needs %s as argument %d, but got %s.",
                                             (int)strcspn(call, "("), call, refusals[index].needed,
                                             refusals[index].position, refusals[index].got));
    }
}

static void test_an_error_names_the_wrong_item(void **state) {
    (void)state;
    sy_expect_value("pop([])", "! pop() needs an item, but the list is empty.");
    sy_expect_value("heapPop([])", "! heapPop() needs an item, but the list is empty.");
    sy_expect_value("removeAt([], 0)", "! removeAt() needs an item, but the list is empty.");
    sy_expect_value("peek(Stack())", "! peek() needs an item, but the stack is empty.");
    sy_expect_value("Vector([1, nil])",
                    "! Vector() needs a list of numbers as argument 1, but item 1 is nil.");
    sy_expect_value(
        "sort([\"a\", 1])",
        "! sort() needs a list of all numbers or all strings as argument 1, but item 1 is 1.");
    sy_expect_value(
        "sort([1, 2, sqrt(-1)])",
        "! sort() needs a list of all numbers or all strings as argument 1, but item 2 is nan.");
}

static void test_a_result_that_would_be_wrong_is_refused(void **state) {
    (void)state;
    sy_expect(SY_AS_LOX, "mulmod(1, 1, 9007199254740994);",
              "! mulmod() needs a whole number from 1 to 9007199254740992 as argument 3, but got "
              "9007199254740994.");
    sy_expect(SY_AS_LOX_WITH_INTS, "mulmod(1, 1, 0);",
              "! mulmod() needs a whole number of at least 1 as argument 3, but got 0.");
    sy_expect(
        SY_AS_LOX_WITH_INTS, "floor(9223372036854775808);",
        "! floor() needs a number within 64 bits as argument 1, but got 9223372036854775808.");
    sy_expect(SY_AS_LOX_WITH_INTS, "pow(2, 63);",
              "! Integer overflow: pow(2, 63) does not fit in 64 bits.");
    sy_expect(SY_AS_LOX_WITH_INTS, "abs(pow(-2, 63));",
              "! Integer overflow: abs(-9223372036854775808) does not fit in 64 bits.");
}

static void test_an_absurd_size_is_a_heap_limit_whatever_is_left_to_spend(void **state) {
    (void)state;
    sy_options options = sy_default_options();
    options.limits.instructions = 1000;
    const char *const sources[] = {"repeat(\"ab\", 9223372036854775808);",
                                   "repeat(\"a\", 100000000);", "[1, 2] * 4611686018427387904;",
                                   "[1] * 10000000;"};
    for (size_t index = 0; index < SY_COUNT_OF(sources); index++) {
        assert_in_range(sy_expect_under(options, SY_AS_LOX, sources[index], "! heap_limit"), 1, 20);
    }
    options.limits.heap_bytes = 10000;
    sy_expect_under(options, SY_AS_LOX, "var s = repeat(\"a\", 1000); join([s] * 100, s);",
                    "! heap_limit");
}

static void call_every_way(const sy_builtin_info *builtin, size_t argument_count) {
    static const char *const samples[] = {"nil",   "1",      "-0.5",  "4611686018427387904",
                                          "\"a\"", "[2, 1]", "Map()", "Vector([1])",
                                          "len"};
    size_t ways = 1;
    for (size_t position = 0; position < argument_count; position++) {
        ways *= SY_COUNT_OF(samples);
    }
    sy_options options = sy_default_options();
    options.gc.stress = true;
    for (size_t way = 0; way < ways * 2; way++) {
        const char *source = sy_test_format("%s(", builtin->name);
        for (size_t position = 0, choice = way / 2; position < argument_count; position++) {
            source = sy_test_format("%s%s%s", source, position > 0 ? ", " : "",
                                    samples[choice % SY_COUNT_OF(samples)]);
            choice /= SY_COUNT_OF(samples);
        }
        sy_test_run run = sy_test_run_as(way % 2 == 0 ? SY_AS_LOX : SY_AS_LOX_WITH_INTS,
                                         sy_test_format("print %s);", source), options);
        const char *ending = strstr(run.transcript, "! ");
        if (ending != NULL && strstr(ending, builtin->name) == NULL &&
            strstr(ending, "! len()") == NULL && /* as the key function of sortBy */
            strstr(ending, "map key") == NULL && strcmp(ending, "! heap_limit") != 0) {
            fail_msg("%s) ended with %s", source, ending);
        }
        sy_test_run_free(&run);
    }
}

static void test_any_arguments_give_a_result_or_a_named_error(void **state) {
    (void)state;
    for (const sy_builtin_info *builtin = sy_builtins; builtin < sy_builtins + SY_BUILTIN_COUNT;
         builtin++) {
        for (size_t count = builtin->fewest_arguments; count <= builtin->most_arguments; count++) {
            call_every_way(builtin, count);
        }
    }
}

static void test_a_negative_size_is_an_error_that_costs_only_its_instructions(void **state) {
    (void)state;
    assert_int_equal(sy_expect(SY_AS_LOX, "[1] * -6400;", "! Can't repeat a list -6400 times."), 4);
    assert_int_equal(sy_expect(SY_AS_ASSEMBLY, "PUSH \"a\"\nICONST -9223372036854775808\nMUL",
                               "! Can't repeat a string -9223372036854775808 times."),
                     3);
    assert_int_equal(
        sy_expect(SY_AS_LOX, "repeat(\"a\", -6400);",
                  "! repeat() needs a whole number of at least 0 as argument 2, but got -6400."),
        4);
}

static void test_a_range_of_arguments_names_the_end_that_was_passed(void **state) {
    (void)state;
    sy_expect(SY_AS_LOX, "slice(1);", "! slice: Expected at least 2 arguments but got 1.");
    sy_expect(SY_AS_LOX, "slice(1, 2, 3, 4);", "! slice: Expected at most 3 arguments but got 4.");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_an_error_names_the_builtin_and_the_argument),
        cmocka_unit_test(test_an_error_names_the_wrong_item),
        cmocka_unit_test(test_a_result_that_would_be_wrong_is_refused),
        cmocka_unit_test(test_an_absurd_size_is_a_heap_limit_whatever_is_left_to_spend),
        cmocka_unit_test(test_any_arguments_give_a_result_or_a_named_error),
        cmocka_unit_test(test_a_negative_size_is_an_error_that_costs_only_its_instructions),
        cmocka_unit_test(test_a_range_of_arguments_names_the_end_that_was_passed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
