/* Ordering lists, the heap builtins, and sortBy with all that its key function can do. */
#include <string.h>

#include "tests/support/difference.h"
#include "tests/support/expect.h"

#define SECOND "fun second(pair) { return pair[1]; }"

static void test_lists_are_ordered_item_by_item(void **state) {
    (void)state;
    sy_expect_value("sort([[2], [1, \"b\"], [10], [], [1, \"a\", 0], [1], [1, \"a\"], [0.5]])",
                    "[[], [0.5], [1], [1, \"a\"], [1, \"a\", 0], [1, \"b\"], [2], [10]]");
    sy_expect_value(
        "[compare([1, [2]], [1, [3]]), compare([0], [-(0.5 - 0.5)]), compare([1, 0], [1])]",
        "[-1, 0, 1]");
    sy_expect_value("sort([[2, nil], [1, len]])", "[[1, <native fn>], [2, nil]]");
    sy_expect_value("sort([[1, 2], [1, \"a\"]])", "! sort() can't order 2 and the string \"a\".");
    sy_expect_value("compare([sqrt(-1)], [1])", "! compare() can't order nan and 1.");
    sy_expect_value("sort([[1], 2])",
                    "! sort() needs a list of all lists as argument 1, but item 1 is 2.");
}

static void test_lists_may_nest_a_hundred_deep(void **state) {
    (void)state;
#define NESTED(depth) \
    "var a = []; for (var i = 1; i < " #depth "; i = i + 1) a = [a]; print compare(a, a);"
    sy_expect_program(NESTED(100), "0");
    sy_expect_program(NESTED(101),
                      "! compare() can't order lists that are nested more than 100 deep.");
    sy_expect_program("var a = []; push(a, a); sort([a, a]);",
                      "! sort() can't order lists that are nested more than 100 deep.");
}

static void test_a_heap_gives_its_least_item(void **state) {
    (void)state;
    sy_expect_program("var heap = []; var model = [];"
                      "for (var step = 0; step < 300; step = step + 1) {"
                      "  if (len(heap) > 0 and random() < (step < 150 and 0.3 or 0.7)) {"
                      "    if (heapPop(heap) != removeAt(sort(model), 0)) exit(1);"
                      "  } else {"
                      "    var item = [floor(random() * 9), str(step)];"
                      "    heapPush(heap, clone(item)); push(model, item);"
                      "  } } print sort(heap) == sort(model);",
                      "true");
    sy_expect_program("var h = []; heapPush(h, \"b\"); heapPush(h, \"a\"); print [h[0], "
                      "heapPop(h), heapPop(h), h];",
                      "[\"a\", \"a\", \"b\", []]");
}

static bool keep_output(void *context, sy_stream stream, const char *bytes, size_t length) {
    (void)stream;
    strncat(context, bytes, length);
    return true;
}

static void test_a_failed_comparison_leaves_the_list_as_it_was(void **state) {
    (void)state;
    static const char *const entries[] = {
        "var a = [[0], [3, 1], [3, nil], [4]]; fun same(x) { return x; }",
        "heapPush(a, [3, nil]);",
        "heapPop(a);",
        "sort(a);",
        "sortBy(a, same);",
        "print a;",
        "print sortBy([[2], [1]], same);"};
    char output[100] = "";
    sy_options options = sy_default_options();
    options.host = (sy_host){.context = output, .write = keep_output};
    sy_session *session = sy_session_create(&options);
    for (size_t index = 0; index < SY_COUNT_OF(entries); index++) {
        sy_result result;
        sy_session_run(session, sy_test_compile(SY_LANGUAGE_LOX, entries[index]), &result);
        assert_int_equal(result.status, index >= 1 && index <= 4 ? SY_RUNTIME_ERROR : SY_OK);
        sy_result_free(&result);
    }
    sy_session_free(session);
    assert_string_equal(output, "[[0], [3, 1], [3, nil], [4]]\n[[1], [2]]\n");
}

static void test_sort_by_is_stable_and_in_place(void **state) {
    (void)state;
    sy_expect_program(SECOND
                      "var a = [[1, 5], [2, 0.5], [3, 5], [4, 0.5]]; sortBy(a, second); print a;",
                      "[[2, 0.5], [4, 0.5], [1, 5], [3, 5]]");
    sy_expect_value("sortBy([\"ccc\", \"b\", \"dd\", \"a\"], len)",
                    "[\"b\", \"a\", \"dd\", \"ccc\"]");
    sy_expect_value("sortBy([10, 9, 100], str)", "[10, 100, 9]");
    sy_expect_program(
        "class By { key(x) { write(x); return [x % 2, -x]; } } var by = By(); by.sort = sortBy;"
        "print by.sort([1, 2, 3, 4], by.key);",
        "1234[4, 2, 3, 1]");
    sy_expect(SY_AS_ASSEMBLY,
              "PUSH 7\nPUSH 1\nPUSH 3\nPUSH 2\nBUILD_LIST 3\nCLOSURE key\nCALL_BUILTIN sortBy "
              "2\nPRINT\nPRINT\n"
              ".func key 1\nLOAD_LOCAL 0\nNEG\nRET\n.end",
              "[3, 2, 1]\n7");
}

static void test_what_a_key_function_may_do(void **state) {
    (void)state;
    sy_expect_program("var a = [3, 1, 2]; fun key(x) { a[2] = 9; return x; } print sortBy(a, key);",
                      "[1, 2, 3]");
    sy_expect_program("var a = [3, 1, 2]; fun key(x) { return pop(a); } sortBy(a, key);",
                      "! sortBy() was given 3 items, but its key function left the list with 0.");
    sy_expect_program("fun key(x) { print x; exit(4); } sortBy([1, 2], key);", "1\n! exit 4");
    sy_expect_program("fun key(x) { return x == 1 and 1 or nil; } sortBy([1, 2], key);",
                      "! sortBy() needs keys that are all numbers, all strings or all lists, but "
                      "the key of item 1 is nil.");
    sy_test_run run = sy_test_run_source(SY_LANGUAGE_LOX,
                                         "fun key(x) { return sortBy([x], key); } key(1);", NULL);
    assert_int_equal(run.result.status, SY_STACK_LIMIT);
    assert_int_equal(run.result.stats.max_call_depth, sy_default_options().limits.call_depth);
    sy_test_run_free(&run);
}

static void test_sort_by_is_a_call_in_a_trace_of_calls(void **state) {
    (void)state;
    sy_test_run run = sy_test_run_source(SY_LANGUAGE_LOX, SECOND "\n\nsortBy([1], second);", NULL);
    const sy_error *error = &run.result.errors.items[0];
    assert_int_equal(error->trace_count, 3);
    assert_int_equal(error->line, 1);
    assert_string_equal(error->trace[1].function, "sortBy");
    assert_int_equal(error->trace[1].line, 3);
    sy_test_run_free(&run);
    run = sy_test_run_source(SY_LANGUAGE_LOX, "fun less(a, b) {}\nsortBy([1], less);", NULL);
    assert_int_equal(run.result.errors.items[0].line, 2);
    assert_non_null(strstr(run.result.errors.items[0].hint, "takes one item"));
    sy_test_run_free(&run);
}

static const char nested_sorts[] = "fun name(x) { return repeat(str(-x), 9); }\n"
                                   "fun key(x) { return sortBy([x % 3, x, 4], name); }\n"
                                   "print sortBy([5, 3, 8, 1, 9, 2], key);";

static void test_sort_by_is_one_run_in_every_mode_and_at_every_limit(void **state) {
    (void)state;
    sy_module *module = sy_test_compile(SY_LANGUAGE_LOX, nested_sorts);
    sy_options options = sy_default_options();
    options.gc.young_bytes = 1024;
    sy_test_run whole = sy_test_run_module(module, &options);
    assert_true(whole.result.gc.minor_collections > 0);
    uint64_t cost = whole.result.stats.instructions;
    for (uint64_t limit = 0; limit <= cost; limit++) {
        options.limits.instructions = limit;
        sy_test_run run = sy_test_run_in_every_mode(module, options, limit / 2, "sortBy");
        assert_int_equal(run.result.status, limit < cost ? SY_INSTRUCTION_LIMIT : SY_OK);
        sy_test_run_free(&run);
    }
    for (uint64_t limit = 0; limit < whole.result.stats.peak_heap_bytes + 64; limit += 24) {
        options.limits.heap_bytes = limit;
        sy_test_run run = sy_test_run_in_every_mode(module, options, limit, "sortBy");
        assert_true(run.result.status == SY_HEAP_LIMIT || strcmp(run.output, whole.output) == 0);
        sy_test_run_free(&run);
    }
    sy_test_run_free(&whole);
    sy_module_free(module);
}

static void test_a_trace_from_any_count_misses_no_step(void **state) {
    (void)state;
    sy_options options = sy_default_options();
    options.trace.steps = 1000;
    sy_test_run whole = sy_test_run_source(SY_LANGUAGE_LOX, nested_sorts, &options);
    const sy_trace *trace = &whole.result.trace;
    assert_false(trace->truncated);
    options.trace.steps = 1;
    for (size_t index = 1; index < trace->step_count; index++) {
        options.trace.from = trace->steps[index - 1].count + 1;
        sy_test_run run = sy_test_run_source(SY_LANGUAGE_LOX, nested_sorts, &options);
        assert_int_equal(run.result.trace.steps[0].count, trace->steps[index].count);
        sy_test_run_free(&run);
    }
    sy_test_run_free(&whole);
}

static void test_a_profile_gives_the_cost_of_sorting_to_its_line(void **state) {
    (void)state;
    sy_options options = sy_default_options();
    options.profile = true;
    sy_test_run run = sy_test_run_source(
        SY_LANGUAGE_LOX, "fun key(x) {\nreturn x; }\nsortBy([3, 1, 2], key);", &options);
    const sy_profile *profile = &run.result.profile;
    assert_int_equal(profile->function_count, 2);
    assert_int_equal(profile->functions[1].calls, 3);
    assert_int_equal(profile->functions[1].instructions, 3 * 2);
    assert_int_equal(profile->lines[profile->line_count - 1].instructions, 8 + 26 + 3 * 17);
    sy_test_run_free(&run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_lists_are_ordered_item_by_item),
        cmocka_unit_test(test_lists_may_nest_a_hundred_deep),
        cmocka_unit_test(test_a_heap_gives_its_least_item),
        cmocka_unit_test(test_a_failed_comparison_leaves_the_list_as_it_was),
        cmocka_unit_test(test_sort_by_is_stable_and_in_place),
        cmocka_unit_test(test_what_a_key_function_may_do),
        cmocka_unit_test(test_sort_by_is_a_call_in_a_trace_of_calls),
        cmocka_unit_test(test_sort_by_is_one_run_in_every_mode_and_at_every_limit),
        cmocka_unit_test(test_a_trace_from_any_count_misses_no_step),
        cmocka_unit_test(test_a_profile_gives_the_cost_of_sorting_to_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
