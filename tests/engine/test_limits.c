/* Each of the five limits, from both sides. */
#include <stdlib.h>
#include <string.h>

#include "tests/support/difference.h"
#include "tests/support/expect.h"
#include "tests/support/modules.h"
#include "tests/support/workloads.h"

static const char countdown[] =
    "ICONST 5\nloop:\nDUP\nPRINT\nICONST -1\nIADD\nDUP\nJUMPIFZERO done\nJUMP loop\ndone:\nHALT\n";

#define LIMITED(field, value)                      \
    __extension__({                                \
        sy_options limited = sy_default_options(); \
        limited.limits.field = (value);            \
        limited;                                   \
    })

/* Its prints are the third instruction, and every seventh after that. */
static void test_countdown_under_every_instruction_limit(void **state) {
    (void)state;
    for (uint64_t limit = 0; limit <= 37; limit++) {
        int printed = (int)SY_MIN((limit + 4) / 7, 5);
        const char *expected = sy_test_format("%.*s%s", 2 * printed, "5\n4\n3\n2\n1\n",
                                              limit < 36 ? "! instruction_limit" : "");
        assert_int_equal(
            sy_expect_under(LIMITED(instructions, limit), SY_AS_ASSEMBLY, countdown, expected),
            SY_MIN(limit, 36));
    }
}

static void test_an_ending_takes_effect_only_if_it_is_paid_for(void **state) {
    (void)state;
    static const char *const endings[][2] = {
        {"print i;", "3"},
        {"exit(i);", "! exit 3"},
        {"-nil;", "! Operand must be a number."},
        {"missing;", "! Undefined variable 'missing'."},
        {"eprint([i]);", NULL},
        {"i = repeat(\"x\", 6400);", ""},
    };
    for (size_t index = 0; index < SY_COUNT_OF(endings); index++) {
        const char *source =
            sy_test_format("var i = 0; while (i < 3) i = i + 1; %s", endings[index][0]);
        const char *expected = endings[index][1] == NULL ? "<err>[3]\n" : endings[index][1];
        uint64_t cost = sy_expect(SY_AS_LOX, source, expected);
        assert_int_equal(sy_expect_under(LIMITED(instructions, cost), SY_AS_LOX, source, expected),
                         cost);
        /* The value that eprint returns is dropped by one more instruction. */
        uint64_t short_of_it = cost - 1 - (endings[index][1] == NULL);
        assert_int_equal(sy_expect_under(LIMITED(instructions, short_of_it), SY_AS_LOX, source,
                                         "! instruction_limit"),
                         short_of_it);
    }
}

static sy_options workload_options(void) {
    sy_options options = sy_default_options();
    options.input = SY_WORKLOAD_INPUT;
    options.input_length = strlen(SY_WORKLOAD_INPUT);
    return options;
}

/* A trace says how much had been printed before each instruction, which is what a limit that falls
 * within the instruction, or just before it, must leave. That instruction is the limit's place. */
static void test_every_instruction_limit_leaves_the_output_so_far(void **state) {
    (void)state;
    for (size_t index = 0; index < SY_COUNT_OF(sy_workloads); index++) {
        sy_module *module =
            sy_test_compile(sy_workloads[index].language, sy_workloads[index].source);
        sy_options options = workload_options();
        options.trace.steps = SY_MAXIMUM_TRACE_STEPS;
        sy_test_run whole = sy_test_run_module(module, &options);
        const sy_trace *trace = &whole.result.trace;
        assert_false(trace->truncated);
        options.trace.steps = 0;
        size_t step = 0;
        for (uint64_t limit = 0; limit <= whole.result.stats.instructions; limit++) {
            step += step + 1 < trace->step_count && trace->steps[step + 1].count <= limit;
            options.limits.instructions = limit;
            sy_test_run run = sy_test_run_module(module, &options);
            assert_int_equal(run.result.stats.instructions, limit);
            if (limit == whole.result.stats.instructions) {
                sy_test_agree(&whole, &run, sy_workloads[index].source);
            } else {
                assert_int_equal(run.result.errors.items[0].line, trace->steps[step].line);
                assert_int_equal(run.result.errors.items[0].column, trace->steps[step].column);
                assert_int_equal(run.result.errors.items[0].trace_count +
                                     run.result.errors.items[0].trace_omitted,
                                 trace->steps[step].frame_count +
                                     trace->steps[step].frames_omitted);
                assert_int_equal(run.result.status, SY_INSTRUCTION_LIMIT);
                assert_int_equal(run.output_length, trace->steps[step].stdout_bytes);
                assert_memory_equal(run.output, whole.output, run.output_length);
            }
            sy_test_run_free(&run);
        }
        sy_test_run_free(&whole);
        sy_module_free(module);
    }
}

static void test_endless_loops_of_every_form_end(void **state) {
    (void)state;
    static const char *const loops[] = {
        "a: JUMP a",
        "a: JUMP b\nb: JUMP a",
        "a: TRUE\nJUMP_IF a",
        "ICONST 1\na: DUP\nJNZ a",
        "TRUE\na: DUP\nJUMP_IF a\nPOP",
        "a: CALL f\nPOP\nJUMP a\n.func f 0\n.end",
    };
    for (size_t index = 0; index < SY_COUNT_OF(loops); index++) {
        assert_int_equal(sy_expect_under(LIMITED(instructions, 600001), SY_AS_ASSEMBLY,
                                         loops[index], "! instruction_limit"),
                         600001);
    }
}

/* Every size is a multiple of eight. */
static void test_every_heap_limit_gives_the_answer_or_its_status(void **state) {
    (void)state;
    for (size_t index = 0; index < SY_COUNT_OF(sy_workloads); index++) {
        sy_module *module =
            sy_test_compile(sy_workloads[index].language, sy_workloads[index].source);
        sy_options options = workload_options();
        sy_test_run whole = sy_test_run_module(module, &options);
        assert_int_equal(whole.result.status, sy_workloads[index].status);
        for (uint64_t limit = 0; limit <= whole.result.stats.peak_heap_bytes; limit += 8) {
            options.limits.heap_bytes = limit;
            sy_test_run run =
                sy_test_run_in_every_mode(module, options, limit, sy_workloads[index].source);
            if (run.result.status == SY_HEAP_LIMIT) {
                assert_in_range(run.output_length, 0, whole.output_length);
                assert_memory_equal(run.output, whole.output, run.output_length);
            } else {
                sy_test_agree_apart_from_memory(&whole, &run, sy_workloads[index].source);
            }
            assert_in_range(run.result.stats.peak_heap_bytes, 0, limit);
            assert_true(limit > 256 || run.result.status == SY_HEAP_LIMIT);
            assert_true(limit < whole.result.stats.peak_heap_bytes ||
                        run.result.status == whole.result.status);
            assert_int_equal(run.result.errors.count, run.result.status != SY_OK);
            sy_test_run_free(&run);
        }
        sy_test_run_free(&whole);
        sy_module_free(module);
    }
}

static void test_whatever_grows_meets_the_heap_limit(void **state) {
    (void)state;
    enum { LIMIT = 1 << 20 };
    static const struct {
        sy_dialect dialect;
        const char *source;
    } programs[] = {
        {SY_AS_LOX, "var s = \"ab\"; while (true) s = s + s;"},
        {SY_AS_LOX, "var l = []; while (true) push(l, 1);"},
        {SY_AS_LOX, "var l; while (true) l = [l];"},
        {SY_AS_LOX, "var m = Map(); while (true) m[str(len(m))] = 1;"},
        {SY_AS_LOX, "var f; while (true) { var g = f; fun h() { return g; } f = h; }"},
        {SY_AS_LOX, "class A {} var a; while (true) { var b = A(); b.a = a; a = b; }"},
        {SY_AS_LOX, "fun f(a, b, c) { f(a, b, c); } f(1, 2, 3);"},
        {SY_AS_ASSEMBLY, "more: ICONST 1\nJUMP more"},
    };
    for (size_t index = 0; index < SY_COUNT_OF(programs); index++) {
        sy_test_run run = sy_test_run_as(programs[index].dialect, programs[index].source,
                                         LIMITED(heap_bytes, LIMIT));
        assert_string_equal(sy_test_message(&run), "Heap limit of 1048576 bytes exceeded.");
        assert_in_range(run.result.stats.peak_heap_bytes, LIMIT / 3, LIMIT);
        sy_test_run_free(&run);
    }
}

static void test_garbage_does_not_count_against_the_heap_limit(void **state) {
    (void)state;
    sy_expect_under(LIMITED(heap_bytes, 100000), SY_AS_LOX,
                    "for (var i = 0; i < 300; i = i + 1) repeat(\"x\", 40000);"
                    "print len(repeat(\"y\", 95000));",
                    "95000");
    sy_expect_under(LIMITED(heap_bytes, 100000), SY_AS_LOX, "repeat(\"y\", 100000);",
                    "! heap_limit");
}

/* The optimiser skips writes to registers, and what they held before must not stay alive. */
static void test_dropped_values_do_not_count_against_the_heap_limit(void **state) {
    (void)state;
    static const char *const programs[] = {
        "big(); repeat(\"y\", 60000);",
        "var a = big(); a = nil; a = big();",
        "fun f() { var a = big(); } f(); f();",
        "fun f() { var a = 1; var b = big(); } fun g() { var a = big(); var b; } f(); g();",
        "big(); 1 + len(big());",
        "[1, 2, 3, 4, 5, 6, 7, 8, big()]; big();",
        "class A { m() { return big(); } } { var a = A(); big(); [a, a.m()]; }",
    };
    for (size_t index = 0; index < SY_COUNT_OF(programs); index++) {
        sy_expect_under(
            LIMITED(heap_bytes, 100000), SY_AS_LOX,
            sy_test_format("fun big() { return repeat(\"x\", 60000); } %s", programs[index]), "");
    }
}

static void test_call_depth(void **state) {
    (void)state;
    static const char *const recursions[] = {
        "fun f(n) { if (n > 1) f(n - 1); }",
        "class A { m(n) { if (n > 1) this.m(n - 1); } } var f = A().m;",
        "class f { init(n) { if (n > 1) f(n - 1); } }",
    };
    for (size_t index = 0; index < SY_COUNT_OF(recursions); index++) {
        for (int depth = 1; depth < 3000; depth = depth * 3 + 1) {
            const char *source = sy_test_format("%s f(%d); print 1; f(%d); print 2;",
                                                recursions[index], depth - (depth > 1), depth);
            sy_expect_under(LIMITED(call_depth, depth), SY_AS_LOX, source, "1\n2");
            sy_expect_under(LIMITED(call_depth, depth - 1), SY_AS_LOX, source,
                            depth > 1 ? "1\n! stack_limit" : "! stack_limit");
        }
    }
    sy_test_run run = sy_test_run_source(SY_LANGUAGE_LOX, "fun f() { f(); } f();", NULL);
    assert_int_equal(run.result.stats.max_call_depth, 100000);
    assert_int_equal(run.result.errors.items[0].trace_count, SY_MAXIMUM_BACKTRACE_FRAMES);
    assert_int_equal(run.result.errors.items[0].trace_omitted,
                     100001 - SY_MAXIMUM_BACKTRACE_FRAMES);
    sy_test_run_free(&run);
}

static void test_large_frames_overflow_cleanly(void **state) {
    (void)state;
    char *source = SY_TEST_GENERATE({"fun f() {", 1}, {"var v# = #;", 3000}, {"return ", 1},
                                    {"v1 + (", 200}, {"f()", 1}, {")", 200}, {"; } f();", 1});
    sy_expect_under(LIMITED(call_depth, 50), SY_AS_LOX, source, "! stack_limit");
    sy_expect_under(LIMITED(heap_bytes, 4 << 20), SY_AS_LOX, source, "! heap_limit");
    free(source);
    sy_expect(SY_AS_ASSEMBLY, "CALL f\n.func f 0\nNIL\nSTORE_LOCAL 4194303\nCALL f\n.end",
              "! heap_limit");

    /* The most locals allowed, under a deep expression, with room for every frame. */
    sy_options options = LIMITED(call_depth, 2);
    options.limits.heap_bytes = SY_UNLIMITED;
    source = SY_TEST_GENERATE({"CALL f\n.func f 0\n", 1}, {"LOAD_LOCAL 4194303\n", 1000},
                              {"CALL f\n", 1}, {"ADD\n", 1000}, {".end", 1});
    sy_expect_under(options, SY_AS_ASSEMBLY, source, "! stack_limit");
    free(source);
}

static void test_output_limit_covers_both_streams(void **state) {
    (void)state;
    static const char source[] = "print 12; eprint(\"ab\"); write([3]);";
    sy_expect_under(LIMITED(output_bytes, 9), SY_AS_LOX, source, "12\n<err>ab\n<out>[3]");
    sy_expect_under(LIMITED(output_bytes, 8), SY_AS_LOX, source,
                    "12\n<err>ab\n<out>[3! output_limit");
    sy_expect_under(LIMITED(output_bytes, 0), SY_AS_LOX, source, "! output_limit");
    sy_test_run run = sy_test_run_source(SY_LANGUAGE_LOX, "while (true) print 1234;", NULL);
    assert_int_equal(run.result.status, SY_OUTPUT_LIMIT);
    assert_int_equal(run.output_length, 1 << 20);
    sy_test_run_free(&run);
}

static void test_time_limit_includes_compiling(void **state) {
    (void)state;
    static const char source[] = "print 1; for (var i = 0; i < 100000; i = i + 1) {}";
    sy_options options = LIMITED(time_ms, 600000);
    sy_expect_under(options, SY_AS_LOX, source, "1");
    options.spent_us = 600000000;
    sy_test_run run = sy_test_run_as(SY_AS_LOX, source, options);
    assert_string_equal(run.transcript, "1\n! time_limit");
    sy_test_run_free(&run);

    options = LIMITED(time_ms, 20);
    options.limits.instructions = SY_UNLIMITED;
    run = sy_test_run_as(SY_AS_LOX, "while (true) {}", options);
    assert_string_equal(sy_test_message(&run), "Time limit of 20 ms exceeded.");
    sy_test_run_free(&run);
}

static bool allow_three_polls(void *context) {
    return ++*(int *)context <= 3;
}

static void test_the_host_can_cancel(void **state) {
    (void)state;
    int polls = 0;
    sy_options options = sy_default_options();
    options.host = (sy_host){.context = &polls, .poll = allow_three_polls};
    sy_module *module = sy_test_compile(SY_LANGUAGE_LOX, "while (true) {}");
    sy_result result;
    sy_run(module, &options, &result);
    assert_int_equal(result.status, SY_CANCELLED);
    assert_in_range(result.stats.instructions, 4 * 250000, 4 * 250100);
    sy_result_free(&result);
    sy_module_free(module);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_countdown_under_every_instruction_limit),
        cmocka_unit_test(test_an_ending_takes_effect_only_if_it_is_paid_for),
        cmocka_unit_test(test_every_instruction_limit_leaves_the_output_so_far),
        cmocka_unit_test(test_endless_loops_of_every_form_end),
        cmocka_unit_test(test_every_heap_limit_gives_the_answer_or_its_status),
        cmocka_unit_test(test_whatever_grows_meets_the_heap_limit),
        cmocka_unit_test(test_garbage_does_not_count_against_the_heap_limit),
        cmocka_unit_test(test_dropped_values_do_not_count_against_the_heap_limit),
        cmocka_unit_test(test_call_depth),
        cmocka_unit_test(test_large_frames_overflow_cleanly),
        cmocka_unit_test(test_output_limit_covers_both_streams),
        cmocka_unit_test(test_time_limit_includes_compiling),
        cmocka_unit_test(test_the_host_can_cancel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
