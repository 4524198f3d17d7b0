/* What a debugger needs of a trace: named variables, opened values, and searches for a place. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/run.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* The latest traced run. Each one frees the one before it. */
static sy_test_run latest;

static int free_latest(void **state) {
    (void)state;
    sy_test_run_free(&latest);
    latest = (sy_test_run){0};
    return 0;
}

static const sy_trace *trace_with(sy_language language, const char *source,
                                  const sy_options *options) {
    free_latest(NULL);
    latest = sy_test_run_source(language, source, options);
    return &latest.result.trace;
}

static sy_options options_for(uint64_t line, const char *open) {
    sy_options options = sy_default_options();
    options.trace =
        (sy_trace_options){.steps = 1, .line = line, .open = open, .open_length = strlen(open)};
    return options;
}

/* The state when a Lox program first begins the line. */
static const sy_trace_step *step_at(const char *source, uint64_t line, const char *open) {
    sy_options options = options_for(line, open);
    const sy_trace *trace = trace_with(SY_LANGUAGE_LOX, source, &options);
    assert_int_equal(trace->step_count, 1);
    return trace->steps;
}

static void write_values(FILE *out, const sy_traced_values *traced) {
    for (size_t index = 0; index < traced->count; index++) {
        fprintf(out, "%s%s=%s", index > 0 ? " " : "",
                traced->names == NULL ? "" : traced->names[index], traced->values[index]);
        if (traced->contents[index].members != NULL) {
            fputc('(', out);
            write_values(out, traced->contents[index].members);
            fputc(')', out);
        }
    }
}

/* Compares the values, written as "name=value(members) name=value". */
static void assert_values(const sy_traced_values *traced, const char *expected) {
    char text[1000] = "";
    FILE *out = fmemopen(text, sizeof text, "w");
    assert_non_null(out);
    write_values(out, traced);
    fclose(out);
    assert_string_equal(text, expected);
}

/* ---- Variables ---- */

static void test_variables_are_named_while_they_are_in_scope(void **state) {
    (void)state;
    const char *source = "fun f(a, b) {\n"
                         "  var c = a + b;\n"
                         "  { var d = 4; var a = 5;\n"
                         "    print d; }\n"
                         "  var e = 6;\n"
                         "  for (var i = 7; i < 8; i = i + 1) {\n"
                         "    var j = i; print j;\n"
                         "  }\n"
                         "  return c;\n"
                         "}\n"
                         "f(1, 2);";
    assert_values(&step_at(source, 2, "")->variables, "a=1 b=2");
    assert_values(&step_at(source, 4, "")->variables, "a=1 b=2 c=3 d=4 a=5");
    assert_values(&step_at(source, 5, "")->variables, "a=1 b=2 c=3");
    assert_values(&step_at(source, 7, "")->variables, "a=1 b=2 c=3 e=6 i=7");
    assert_values(&step_at(source, 9, "")->variables, "a=1 b=2 c=3 e=6");
    assert_int_equal(step_at(source, 9, "")->locals.count, 6);
    assert_values(&step_at(source, 11, "")->variables, "");
}

static void test_only_the_innermost_variables_are_listed(void **state) {
    (void)state;
    char source[1000] = "{";
    for (int index = 0; index < 40; index++) {
        sprintf(source + strlen(source), "var v%d = %d;", index, index);
    }
    sprintf(source + strlen(source), "\nprint 0; }");
    const sy_traced_values *variables = &step_at(source, 2, "")->variables;
    assert_int_equal(variables->count, 32);
    assert_int_equal(variables->omitted, 8);
    assert_string_equal(variables->names[31], "v39");
}

static const char classes[] = "fun make(n) {\n"
                              "  class Base { get() { return 1; } }\n"
                              "  class Box < Base {\n"
                              "    get() {\n"
                              "      fun inner() {\n"
                              "        return n + super.get();\n"
                              "      }\n"
                              "      return inner();\n"
                              "    }\n"
                              "  }\n"
                              "  return Box();\n"
                              "}\n"
                              "print make(5).get();";

static void test_captured_variables_and_methods_are_named(void **state) {
    (void)state;
    const sy_trace_step *step = step_at(classes, 6, "");
    assert_values(&step->variables, "");
    assert_values(&step->captured, "n=5 this=Box instance super=Base");
    assert_null(step->frames[0].class_name);
    assert_string_equal(step->frames[1].function, "get");
    assert_string_equal(step->frames[1].class_name, "Box");
    assert_values(&step_at(classes, 10, "")->variables, "n=5 Base=Base super=Base");
    assert_values(&step_at(classes, 11, "")->variables, "n=5 Base=Base Box=Box");
}

static void test_a_profile_names_classes_and_a_backtrace_does_not(void **state) {
    (void)state;
    sy_options options = sy_default_options();
    options.profile = true;
    trace_with(SY_LANGUAGE_LOX, "class A { m() { -nil; -nil; } } A().m();", &options);
    assert_string_equal(latest.result.profile.functions[1].name, "m");
    assert_string_equal(latest.result.profile.functions[1].class_name, "A");
    assert_null(latest.result.profile.functions[0].class_name);
    assert_string_equal(latest.result.errors.items[0].trace[0].function, "m");
    assert_null(latest.result.errors.items[0].trace[0].class_name);
}

static void test_assembly_has_numbered_variables_and_a_stack_that_opens(void **state) {
    (void)state;
    sy_options options = options_for(6, "stack.0 variables.0");
    const char *source = "ICONST 7\nBUILD_STACK 1\nSTORE_LOCAL 0\nICONST 2\nBUILD_VECTOR 1\nHALT";
    const sy_trace_step *step = trace_with(SY_LANGUAGE_ASSEMBLY, source, &options)->steps;
    assert_values(&step->variables, "local 0=[7](0=7)");
    assert_values(&step->stack, "=<2.000000>(0=2)");
}

/* ---- Opened values ---- */

static void test_values_open_by_their_paths(void **state) {
    (void)state;
    const char *source = "class P {} var p = P(); p.x = 1; p.me = p; p.all = [[], Map()];\n"
                         "var q = P(); q.x = 2; var m = p.all[1];\n"
                         "m[\"gone\"] = 0; m[\"a b\"] = [3]; m[4] = 5; remove(m, \"gone\");\n"
                         "print 0;";
    const sy_traced_values *globals = &step_at(source, 4, "")->globals;
    assert_null(globals->contents[0].path);
    assert_string_equal(globals->contents[1].path, "globals.p");
    assert_null(globals->contents[1].members);

    globals = &step_at(source, 4, "globals.p  globals.q globals.m globals.m.1 nowhere")->globals;
    assert_values(globals->contents[1].members, "x=1 me=P instance all=[[], {\"a b\": [3], 4: 5}]");
    assert_string_equal(globals->contents[1].members->contents[1].path, "globals.p.me");
    assert_values(globals->contents[2].members, "x=2");
    assert_values(globals->contents[3].members, "\"a b\"=[3](0=3) 4=5");
}

static void test_a_closure_opens_to_what_it_captured(void **state) {
    (void)state;
    const char *source = "fun f(n) { fun g() { return n; } return g; } var g = f(3);\nprint 0;";
    assert_values(&step_at(source, 2, "globals.g")->globals, "f=<fn f> g=<fn g>(n=3)");
}

static void test_a_long_list_opens_in_ranges(void **state) {
    (void)state;
    const char *source =
        "var a = []; for (var i = 0; i < 10102; i = i + 1) push(a, [i]);\nprint 0;";
    const char *open = "globals.a globals.a/1 globals.a/1/1 globals.a.10101";
    assert_values(step_at(source, 2, open)->globals.contents[0].members,
                  "0 to 9999=... 10000 to 10101=...(10000 to 10099=... "
                  "10100 to 10101=...(10100=[10100] 10101=[10101](0=10101)))");
}

static void test_a_cycle_opens_only_so_deep(void **state) {
    (void)state;
    static char open[1 << 17];
    char path[1000] = "globals.a";
    for (int depth = 0; depth < 300; depth++) {
        sprintf(open + strlen(open), "%s ", path);
        sprintf(path + strlen(path), ".0");
    }
    const sy_traced_values *traced = &step_at("var a = []; push(a, a);\n1;", 2, open)->globals;
    int depth = 0;
    for (; traced->contents[0].members != NULL; depth++) {
        traced = traced->contents[0].members;
    }
    assert_in_range(depth, 200, 299);
    assert_null(traced->contents[0].path);
}

static void test_members_are_bounded_in_a_step_and_in_a_window(void **state) {
    (void)state;
    char open[2000] = "globals.a";
    for (int index = 0; index < 100; index++) {
        sprintf(open + strlen(open), " globals.a.%d", index);
    }
    sy_options options = options_for(2, open);
    options.trace.steps = SY_MAXIMUM_TRACE_STEPS;
    options.trace.stop = true;
    const char *source = "var a = repeat([repeat([0], 100)], 100);\nwhile (true) {}";
    const sy_trace *trace = trace_with(SY_LANGUAGE_LOX, source, &options);
    assert_true(trace->truncated);
    assert_in_range(trace->step_count, 10, 100);
    const sy_traced_values *rows = trace->steps[9].globals.contents[0].members;
    assert_int_equal(rows->contents[18].members->count, 100);
    assert_int_equal(rows->contents[19].members->count, 0);
    assert_int_equal(rows->contents[19].members->omitted, 100);
}

static void test_opening_values_changes_nothing_in_the_run(void **state) {
    (void)state;
    const char *source =
        "class N { init(next) { var dead = [next, str(next)]; this.next = next; } }"
        "fun f() { var n; for (var i = 0; i < 30; i = i + 1) {"
        "  var old = [n, [i]]; n = N(n); fun g() { return i; } [g, [g]]; } }"
        "f();";
    sy_options options = sy_default_options();
    options.gc.stress = true;
    sy_test_run plain = sy_test_run_source(SY_LANGUAGE_LOX, source, &options);
    options.trace = options_for(0, "variables.n variables.n.next variables.old variables.old.1 "
                                   "variables.dead variables.g stack.0 stack.1 stack.0.1")
                        .trace;
    options.trace.steps = SY_MAXIMUM_TRACE_STEPS;
    assert_false(trace_with(SY_LANGUAGE_LOX, source, &options)->truncated);
    assert_int_equal(latest.result.status, SY_OK);
    assert_int_equal(latest.result.stats.instructions, plain.result.stats.instructions);
    assert_int_equal(latest.result.gc.allocated_bytes, plain.result.gc.allocated_bytes);
    assert_int_equal(latest.result.gc.freed_bytes, plain.result.gc.freed_bytes);
    assert_int_equal(latest.result.stats.peak_heap_bytes, plain.result.stats.peak_heap_bytes);
    sy_test_run_free(&plain);
}

/* ---- Searches ---- */

static const char recursion[] = "fun fib(n) {\n"
                                "  if (n < 2) return n;\n"
                                "  return fib(n - 1) + fib(n - 2);\n"
                                "}\n"
                                "fun nothing() { fib(1); }\n"
                                "var total = 0;\n"
                                "for (var i = 0; i < 7; i = i + 1) {\n"
                                "  total = total + fib(i);\n"
                                "  nothing();\n"
                                "}\n"
                                "print total;\n";

static size_t frames_of(const sy_trace_step *step) {
    return step->frame_count + step->frames_omitted;
}

/* Whether the instruction before it, in the same call, was on another line or came later. */
static bool begins_its_line(const sy_trace *whole, size_t index) {
    const sy_trace_step *step = &whole->steps[index];
    while (index-- > 0 && frames_of(&whole->steps[index]) >= frames_of(step)) {
        const sy_trace_step *earlier = &whole->steps[index];
        if (frames_of(earlier) == frames_of(step)) {
            return earlier->line != step->line || earlier->listing_line >= step->listing_line;
        }
    }
    return true;
}

/* The search must end where reading the whole trace would. */
static void assert_search(const sy_module *module, const sy_trace *whole, sy_options options) {
    const sy_trace_options *wanted = &options.trace;
    size_t index = wanted->from; /* the program pays no surcharge */
    while (index < whole->step_count &&
           ((wanted->max_frames > 0 && frames_of(&whole->steps[index]) > wanted->max_frames) ||
            (wanted->line > 0 &&
             (whole->steps[index].line != wanted->line || !begins_its_line(whole, index))))) {
        index++;
    }
    sy_test_run run = sy_test_run_module(module, &options);
    assert_string_equal(run.output, "20\n");
    assert_int_equal(run.result.stats.instructions, whole->step_count);
    assert_int_equal(run.result.trace.step_count, index < whole->step_count);
    if (index < whole->step_count) {
        assert_int_equal(run.result.trace.steps[0].count, index);
    }
    sy_test_run_free(&run);
}

static void test_a_search_finds_what_reading_every_step_would(void **state) {
    (void)state;
    static const uint64_t lines[] = {0, 2, 3, 4, 5, 8, 9, 10, 11};
    sy_options options = sy_default_options();
    options.trace.steps = SY_MAXIMUM_TRACE_STEPS;
    const sy_trace *whole = trace_with(SY_LANGUAGE_LOX, recursion, &options);
    sy_module *module = sy_test_compile(SY_LANGUAGE_LOX, recursion);
    for (uint64_t from = 0; from < whole->step_count; from += 3) {
        for (size_t line = 0; line < COUNT_OF(lines); line++) {
            for (uint64_t frames = 0; frames <= 4; frames++) {
                options.trace = (sy_trace_options){
                    .from = from, .steps = 1, .line = lines[line], .max_frames = frames};
                options.profile = from % 10 == 0;
                assert_search(module, whole, options);
            }
        }
    }
    sy_module_free(module);
}

static void test_a_search_crosses_millions_of_instructions(void **state) {
    (void)state;
    const char *source = "fun spin() { for (var i = 0; i < 500000; i = i + 1) {} }\n"
                         "for (var round = 0; round < 2; round = round + 1) {\n"
                         "  spin();\n"
                         "  print round;\n"
                         "}";
    sy_options options = options_for(4, "");
    uint64_t first = trace_with(SY_LANGUAGE_LOX, source, &options)->steps[0].count;
    options.trace.from = first + 1;
    assert_values(&trace_with(SY_LANGUAGE_LOX, source, &options)->steps[0].variables, "round=1");
    options.trace = (sy_trace_options){.from = 1000, .steps = 1, .max_frames = 1};
    assert_int_equal(trace_with(SY_LANGUAGE_LOX, source, &options)->steps[0].count, first - 1);
}

static void test_a_search_leaves_a_key_function_for_the_caller_of_sort_by(void **state) {
    (void)state;
    const char *source = "fun key(n) {\n  return -n;\n}\nvar a = [1, 2, 3];\nsortBy(a, key);";
    const sy_trace_step *inside = step_at(source, 2, "");
    assert_int_equal(frames_of(inside), 3);
    sy_options options = sy_default_options();
    options.trace = (sy_trace_options){.from = inside->count, .steps = 1, .max_frames = 2};
    const sy_trace_step *after = trace_with(SY_LANGUAGE_LOX, source, &options)->steps;
    assert_int_equal(frames_of(after), 1);
    assert_values(&after->globals, "key=<fn key> a=[3, 2, 1]");
}

static void test_stop_ends_the_run_as_a_limit_there_would(void **state) {
    (void)state;
    sy_options options = options_for(8, "");
    options.trace.steps = 20;
    options.trace.stop = true;
    const sy_trace *trace = trace_with(SY_LANGUAGE_LOX, recursion, &options);
    assert_true(trace->truncated);
    assert_int_equal(latest.result.status, SY_INSTRUCTION_LIMIT);
    assert_int_equal(latest.result.stats.instructions, trace->steps[19].count + 1);
    options.limits.instructions = latest.result.stats.instructions;
    options.trace.stop = false;
    sy_test_run limited = sy_test_run_source(SY_LANGUAGE_LOX, recursion, &options);
    assert_string_equal(sy_test_message(&latest), sy_test_message(&limited));
    assert_int_equal(latest.result.errors.items[0].line, limited.result.errors.items[0].line);
    sy_test_run_free(&limited);

    options = options_for(11, "");
    options.trace.steps = 20;
    options.trace.stop = true;
    assert_false(trace_with(SY_LANGUAGE_LOX, recursion, &options)->truncated);
    assert_int_equal(latest.result.status, SY_OK);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_variables_are_named_while_they_are_in_scope),
        cmocka_unit_test(test_only_the_innermost_variables_are_listed),
        cmocka_unit_test(test_captured_variables_and_methods_are_named),
        cmocka_unit_test(test_a_profile_names_classes_and_a_backtrace_does_not),
        cmocka_unit_test(test_assembly_has_numbered_variables_and_a_stack_that_opens),
        cmocka_unit_test(test_values_open_by_their_paths),
        cmocka_unit_test(test_a_closure_opens_to_what_it_captured),
        cmocka_unit_test(test_a_long_list_opens_in_ranges),
        cmocka_unit_test(test_a_cycle_opens_only_so_deep),
        cmocka_unit_test(test_members_are_bounded_in_a_step_and_in_a_window),
        cmocka_unit_test(test_opening_values_changes_nothing_in_the_run),
        cmocka_unit_test(test_a_search_finds_what_reading_every_step_would),
        cmocka_unit_test(test_a_search_crosses_millions_of_instructions),
        cmocka_unit_test(test_a_search_leaves_a_key_function_for_the_caller_of_sort_by),
        cmocka_unit_test(test_stop_ends_the_run_as_a_limit_there_would),
    };
    return cmocka_run_group_tests(tests, NULL, free_latest);
}
