/* Printing, equality and cloning on cyclic, shared and very deep data. */
#include <stdlib.h>
#include <string.h>

#include "tests/support/expect.h"

#define RING                                                \
    "fun ring(n) { var first = [nil, 0]; var last = first;" \
    "for (var i = 1; i < n; i = i + 1) last = [last, 0]; first[0] = last; return first; }"
#define CHAIN "fun chain(n, end) { for (var i = 0; i < n; i = i + 1) end = [end, 0]; return end; }"
#define PAIRS "fun pairs(end) { for (var i = 0; i < 200; i = i + 1) end = [end, end]; return end; }"

static void test_a_cycle_prints_once(void **state) {
    (void)state;
    sy_expect_program("var l = [1]; var m = Map(); m[m] = l; push(l, m); print l; print m;",
                      "[1, {{...}: [...]}]\n{{...}: [1, {...}]}");
    sy_expect_program("var shared = [1]; print [shared, shared];", "[[1], [1]]");
}

static void test_deep_cycles_are_told_from_deep_sharing(void **state) {
    (void)state;
    sy_expect_program(
        RING CHAIN
        "fun around(n, text) { return repeat(\"[\", n) + text + repeat(\", 0]\", n); }"
        "for (var depth = 0; depth < 40; depth = depth + 1) {"
        "  var s = [1];"
        "  if (str(chain(depth, ring(3))) != around(depth + 3, \"[...]\")) exit(1);"
        "  if (str(chain(depth, [s, [[s]], s])) != around(depth, \"[[1], [[[1]]], [1]]\")) exit(2);"
        "} print \"done\";",
        "done");
}

static void test_cycles_are_equal_unless_some_path_differs(void **state) {
    (void)state;
    sy_expect_program(
        RING "print [ring(1) == ring(1), ring(2) == ring(3)];"
             "var odd = ring(500); odd[0][1] = 1; print [odd == ring(7), ring(500) == odd];",
        "[true, true]\n[false, false]");
    assert_in_range(sy_expect(SY_AS_LOX, RING "print ring(5000) == ring(5001);", "true"), 0,
                    5000000);
}

static void test_a_long_chain_needs_no_recursion(void **state) {
    (void)state;
    sy_expect(SY_AS_LOX,
              CHAIN "var a = chain(100000, 1);"
                    "print [len(str(a)), a == clone(a), a == chain(100000, 2)];",
              "[500001, true, false]");
    sy_expect(SY_AS_LOX,
              "class A {} var m; var a; for (var i = 0; i < 100000; i = i + 1) {"
              "  var link = Map(); link[0] = m; m = link; link = A(); link.next = a; a = link;"
              "} print [len(str(clone(m))), clone(a).next == a.next];",
              "[500003, false]");
}

static void test_shared_data_is_compared_and_cloned_by_its_real_size(void **state) {
    (void)state;
    uint64_t cost =
        sy_expect(SY_AS_LOX,
                  PAIRS "var a = pairs(1);"
                        "print [a == pairs(1), [a, a] == [pairs(1), pairs(2)], clone(a) == a];",
                  "[true, false, true]");
    assert_in_range(cost, 0, 200000);
}

static void test_the_text_of_shared_data_ends_at_a_limit(void **state) {
    (void)state;
    sy_options options = sy_default_options();
    options.limits.output_bytes = 5;
    sy_expect_under(options, SY_AS_LOX, PAIRS "print pairs(1);", "[[[[[! output_limit");
    options.limits.heap_bytes = 100000;
    sy_expect_under(options, SY_AS_LOX, PAIRS "str(pairs(1));", "! heap_limit");
    sy_expect_under(options, SY_AS_LOX, PAIRS "join(pairs(1));", "! heap_limit");

    options = sy_default_options();
    sy_test_run run = sy_test_run_as(SY_AS_LOX, PAIRS "print pairs(1);", options);
    assert_string_equal(run.transcript + options.limits.output_bytes, "! output_limit");
    sy_test_run_free(&run);
    options.limits.instructions = 100000;
    sy_expect_under(options, SY_AS_LOX, PAIRS "print pairs(1);", "! instruction_limit");
    sy_expect_under(options, SY_AS_LOX, PAIRS "str(pairs(1));", "! instruction_limit");
}

static void test_a_clone_keeps_the_shape_and_spares_the_original(void **state) {
    (void)state;
    sy_expect_program(
        "var child = [1]; var a = [child, child]; var b = clone(a); b[0][0] = 2; print [a, b];",
        "[[[1], [1]], [[2], [2]]]");
    sy_expect_program("var a = [1]; push(a, [a]); var b = clone(a); b[1][0][0] = 2; print [a, b];",
                      "[[1, [[...]]], [2, [[...]]]]");
    sy_expect_program(
        "class Node { get() { return self(this); } } fun self(node) { return node.next; }"
        "var node = Node(); node.next = node; node.v = Vector([1]); node.s = Stack([1]);"
        "var m = Map(); m[node] = node; var copy = clone(m)[node];"
        "copy.v[0] = 2; push(copy.s, 2);"
        "print [copy == node, copy.get() == copy, node.v, copy.v, node.s, copy.s, type(copy.s)];",
        "[false, true, <1.000000>, <2.000000>, [1], [1, 2], \"stack\"]");
    sy_expect_value("[clone(1), clone(\"a\"), clone(len) == len, clone(Vector([3]))]",
                    "[1, \"a\", true, <3.000000>]");
}

static void test_every_heap_limit_gives_the_answer_or_the_limit(void **state) {
    (void)state;
    const char *source =
        CHAIN "var a = chain(60, split(\"c b a\")); var m = Map(); m[1] = a;"
              "print [clone(m)[1] == a, len(str(m)), len(join(sort([2, 1] * 100)))];";
    sy_options options = sy_default_options();
    bool answered = false;
    for (options.limits.heap_bytes = 0; !answered; options.limits.heap_bytes += 16) {
        assert_in_range(options.limits.heap_bytes, 0, 100000);
        sy_test_run run = sy_test_run_as(SY_AS_LOX, source, options);
        answered = strcmp(run.transcript, "! heap_limit") != 0;
        if (answered) {
            assert_string_equal(run.transcript, "[true, 320, 200]\n");
        }
        sy_test_run_free(&run);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_cycle_prints_once),
        cmocka_unit_test(test_deep_cycles_are_told_from_deep_sharing),
        cmocka_unit_test(test_cycles_are_equal_unless_some_path_differs),
        cmocka_unit_test(test_a_long_chain_needs_no_recursion),
        cmocka_unit_test(test_shared_data_is_compared_and_cloned_by_its_real_size),
        cmocka_unit_test(test_the_text_of_shared_data_ends_at_a_limit),
        cmocka_unit_test(test_a_clone_keeps_the_shape_and_spares_the_original),
        cmocka_unit_test(test_every_heap_limit_gives_the_answer_or_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
