/* Programs whose live data fills most of the heap. Dead values must not count against the limit,
 * and an ordinary program with up to 80% live must finish. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/difference.h"
#include "tests/support/expect.h"
#include "tests/support/modules.h"

static sy_options with_heap(uint64_t bytes) {
    sy_options options = sy_default_options();
    options.limits.heap_bytes = bytes;
    return options;
}

static void expect_in_every_mode(const char *source, uint64_t heap_bytes, const char *expected) {
    sy_module *module = sy_test_compile(SY_LANGUAGE_LOX, source);
    sy_test_run run = sy_test_run_in_every_mode(module, with_heap(heap_bytes), 0, source);
    if (strcmp(run.transcript, expected) != 0) {
        fail_msg("%s\ngave\n%s", source, run.transcript);
    }
    sy_test_run_free(&run);
    sy_module_free(module);
}

/* The heap holds one big() but not two. */
static void expect_with_room_for_one(const char *program, const char *expected) {
    expect_in_every_mode(sy_test_format("fun big() { return [0] * 7500; } %s", program), 100000,
                         expected);
}

static void test_dead_locals_are_not_roots(void **state) {
    (void)state;
    static const char *const programs[] = {
        "for (var t = 0; t < 3; t = t + 1) { var dp = big(); len(dp); }",
        "{ var a = big(); } var b = big();",
        "{ var a = big(); len(a); var b = big(); }",
        "{ var a = big(); for (var i = 0; i < 3; i = i + 1) a = big(); len(a); }",
        "fun f(a) { len(a); big(); } f(big());",
        "fun f(a) { big(); } { var a = big(); f(a); }",
        "fun f(a, n) { if (n > 0) f(big(), n - 1); } f(nil, 3);",
        "class A { init(a) { big(); } m(a) { big(); } } A(big()).m(big());",
        "{ var a = big(); fun f() { return a; } f(); } big();",
        "for (var t = 0; t < 3; t = t + 1) { var a = big(); fun f(n) { if (n) f(nil); a; } f(1); }",
        "for (var t = 0; t < 3; t = t + 1) { var a = big(); class A { m() { A; a; } n() {} } }",
    };
    for (size_t index = 0; index < SY_COUNT_OF(programs); index++) {
        expect_with_room_for_one(programs[index], "");
    }
    char *crowded =
        SY_TEST_GENERATE({"{", 1}, {"var v# = #;", 250}, {"{ var a = big(); } big(); }", 1});
    expect_with_room_for_one(crowded, "");
    free(crowded);
}

static void test_values_that_can_still_be_read_are_roots(void **state) {
    (void)state;
    static const char *const programs[] = {
        "var a = big(); a = big();",
        "{ var a = big(); big(); len(a); }",
        "{ var a = big(); [a, big()]; }",
        "{ var a = big(); fun f() { return a; } big(); }",
        "{ var a = big(); for (var i = 0; i < 2; i = i + 1) { len(a); big(); } }",
    };
    for (size_t index = 0; index < SY_COUNT_OF(programs); index++) {
        expect_with_room_for_one(programs[index], "! heap_limit");
    }
}

static void test_a_trace_shows_a_dead_local_until_it_is_collected(void **state) {
    (void)state;
    sy_options options = with_heap(100000);
    options.trace.steps = 100;
    sy_test_run run = sy_test_run_as(
        SY_AS_LOX, "{ var n = 7; var s = \"kept\"; var a = [1] * 7500; [2] * 7500; print 1; }",
        options);
    const sy_trace_step *last = &run.result.trace.steps[run.result.trace.step_count - 1];
    assert_string_equal(last->locals.values[0], "7");
    assert_string_equal(last->locals.values[1], "\"kept\"");
    assert_string_equal(last->locals.values[2], "<collected>");
    sy_test_run_free(&run);
}

static void test_large_programs_finish_under_the_default_limit(void **state) {
    (void)state;
    static const char *const programs[][2] = {
        {"for (var t = 0; t < 3; t = t + 1) { var dp = [0] * 5000000; print len(dp); }",
         "5000000\n5000000\n5000000\n"},
        {"{ var a = [0] * 5000000; } var b = [0] * 5000000;", ""},
        {"var m = Map(); for (var i = 0; i < 2500000; i = i + 1) { m[i] = i; remove(m, i - "
         "700001); }"
         "print len(m);",
         "700001\n"},
        {"var rows = []; for (var i = 0; i < 2516; i = i + 1) push(rows, [i] * 2000);"
         "for (var t = 0; t < 60; t = t + 1)"
         "  for (var i = 0; i < 2516; i = i + 1) rows[i] = slice(rows[i], 0);"
         "print rows[2515][1999];",
         "2515\n"},
    };
    for (size_t index = 0; index < SY_COUNT_OF(programs); index++) {
        sy_test_run run = sy_test_run_source(SY_LANGUAGE_LOX, programs[index][0], NULL);
        assert_string_equal(run.transcript, programs[index][1]);
        sy_test_run_free(&run);
    }
}

/* Each keeps about `n` words, and replaces or adds to them for a while. */
static const char *const shapes[] = {
    /* A list that only grows, and many that do. */
    "var l = []; for (var i = 0; i < n; i = i + 1) push(l, i);",
    "var all = []; for (var i = 0; i < 50; i = i + 1) push(all, []);"
    "for (var i = 0; i < n * 0.6; i = i + 1) push(all[i % 50], i);",
    /* Queues: linked, and in a ring. */
    "class Node { init(v) { this.v = v; this.next = nil; } } var head = Node(0); var tail = head;"
    "for (var i = 0; i < n; i = i + 1) { tail = tail.next = Node(i); if (i > n / 6) head = "
    "head.next; }",
    "var ring = [nil] * floor(n / 7); for (var i = 0; i < n; i = i + 1) ring[i % len(ring)] = [i, "
    "i];",
    /* Maps that grow, slide and churn. */
    "var m = Map(); for (var i = 0; i < n / 4; i = i + 1) m[i] = i;",
    "var m = Map(); for (var i = 0; i < n; i = i + 1) { m[i] = i; remove(m, i - 60000); }",
    "var m = Map(); for (var i = 0; i < n; i = i + 1) { m[str(i)] = [i]; remove(m, str(i - "
    "12000)); }",
    /* Rows and strings that are copied, which costs few instructions for their size. */
    "var rows = [[0] * 500] * floor(n / 500);"
    "for (var i = 0; i < 100 * len(rows); i = i + 1) rows[i % len(rows)] = slice(rows[i % "
    "len(rows)], 0);",
    "var kept; for (var i = 0; i < n / 7; i = i + 1) kept = [kept]; var ring = [nil] * 20;"
    "for (var i = 0; i < 5000; i = i + 1) ring[i % 20] = repeat(\"a\", 20000);",
    /* Strings that pass through every size of cell. */
    "var all = [\"\"] * floor(n / 80); for (var t = 0; t < 60; t = t + 1)"
    "  for (var i = 0; i < len(all); i = i + 1) all[i] = all[i] + \"0123456789\";",
    /* Trees that are rebuilt a branch at a time, and closures. */
    "fun tree(d) { if (d == 0) return nil; return [tree(d - 1), tree(d - 1)]; }"
    "var forest = [nil] * floor(n / 1500); for (var i = 0; i < 8 * len(forest); i = i + 1)"
    "  forest[i * 7 % len(forest)] = tree(8);",
    "fun cell(v) { fun get() { return v; } return get; } var cells = [nil] * floor(n / 9);"
    "for (var i = 0; i < n; i = i + 1) cells[floor(random() * len(cells))] = cell(i);",
    /* Recursion, whose frames count too. */
    "fun down(d) { var l = [d] * 9; if (d > 0) down(d - 1); return l; } down(n / 24); down(n / "
    "24);",
};

/* Under stress, garbage adds at most a sixteenth to the peak, so this is never too high. */
static uint64_t live_bytes(const sy_module *module) {
    sy_options options = sy_default_options();
    options.gc.stress = true;
    sy_test_run run = sy_test_run_module(module, &options);
    assert_int_equal(run.result.status, SY_OK);
    uint64_t peak = run.result.stats.peak_heap_bytes;
    sy_test_run_free(&run);
    return peak / 17 * 16;
}

static void test_programs_with_four_fifths_live_finish(void **state) {
    (void)state;
    for (size_t index = 0; index < SY_COUNT_OF(shapes); index++) {
        sy_module *module =
            sy_test_compile(SY_LANGUAGE_LOX, sy_test_format("var n = 300000; %s", shapes[index]));
        sy_options options = with_heap(live_bytes(module) / 4 * 5);
        sy_test_run run = sy_test_run_module(module, &options);
        if (run.result.status != SY_OK) {
            fail_msg("%s\n%s", shapes[index], sy_test_message(&run));
        }
        sy_test_run_free(&run);
        sy_module_free(module);
    }
}

static void test_one_list_can_fill_nearly_all_of_the_heap(void **state) {
    (void)state;
    expect_in_every_mode("var l = []; for (var i = 0; i < 120000; i = i + 1) push(l, i);", 1000000,
                         "");
}

/* Long strings are cheap to make, so promoting them forces a full collection for very little. */
static void test_thrashing_ends_the_run_and_gives_the_live_size(void **state) {
    (void)state;
    enum { LIMIT = 3800000 };
    sy_options options = with_heap(LIMIT);
    options.gc = (sy_gc_options){.young_bytes = 65536, .promote_age = 1};
    sy_test_run run = sy_test_run_as(
        SY_AS_LOX,
        "var kept; for (var i = 0; i < 70000; i = i + 1) kept = [kept];\n"
        "var ring = [nil] * 10; for (var i = 0;; i = i + 1) ring[i % 10] = repeat(\"a\", 20000);",
        options);
    assert_int_equal(run.result.status, SY_HEAP_LIMIT);
    assert_in_range(run.result.stats.instructions, 0, 5000000);
    uint64_t live = strtoull(strchr(sy_test_message(&run), ':') + 1, NULL, 10);
    assert_in_range(live, 70000 * 48 + 200000, 70000 * 48 + 210000);
    assert_string_equal(sy_test_message(&run),
                        sy_test_format("Heap limit of %d bytes reached: %" PRIu64
                                       " bytes are live, which leaves so little free that the "
                                       "collector was thrashing.",
                                       LIMIT, live));
    sy_test_run_free(&run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_dead_locals_are_not_roots),
        cmocka_unit_test(test_values_that_can_still_be_read_are_roots),
        cmocka_unit_test(test_a_trace_shows_a_dead_local_until_it_is_collected),
        cmocka_unit_test(test_large_programs_finish_under_the_default_limit),
        cmocka_unit_test(test_programs_with_four_fifths_live_finish),
        cmocka_unit_test(test_one_list_can_fill_nearly_all_of_the_heap),
        cmocka_unit_test(test_thrashing_ends_the_run_and_gives_the_live_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
