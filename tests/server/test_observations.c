/* Profiles and traces, from a request to its reply. */
#include "protocol/run/observations.h"
#include "tests/support/events.h"
#include "tests/support/expect.h"

#define FIBONACCI "fun f(n) {\n if (n < 2) return n;\n return f(n - 1) + f(n - 2);\n}\nprint f(20);"

static void assert_sums(sy_test_reply reply) {
    static const char *const lists[] = {"profile.lines", "profile.functions"};
    for (size_t list = 0; list < SY_COUNT_OF(lists); list++) {
        const json_t *items = sy_test_json(reply, lists[list]);
        long long sum = 0;
        assert_non_null(items);
        for (size_t index = 0; index < json_array_size(items); index++) {
            sum +=
                json_integer_value(json_object_get(json_array_get(items, index), "instructions"));
        }
        assert_int_equal(sum, sy_test_number(reply, "stats.instructions"));
    }
}

static void test_a_profile_sums_to_the_count_however_the_run_ends(void **state) {
    sy_test_reply plain = sy_test_post_run(*state, "lox", FIBONACCI, "\"profile\": false");
    assert_null(sy_test_json(plain, "profile"));
    assert_null(sy_test_json(plain, "trace"));
    sy_test_reply reply = sy_test_post_run(*state, "lox", FIBONACCI, "\"profile\": true");
    assert_ran(reply, "ok", "6765\n");
    assert_int_equal(sy_test_number(reply, "stats.instructions"),
                     sy_test_number(plain, "stats.instructions"));
    assert_string_equal(sy_test_text(reply, "profile.functions.0.name"), "f");
    assert_int_equal(sy_test_number(reply, "profile.functions.0.calls"), 21891);
    assert_sums(reply);
    const char *members = "\"profile\": true, \"limits\": {\"instructions\": 777}";
    assert_sums(sy_test_post_run(*state, "lox", FIBONACCI, members));
    assert_sums(sy_test_post_run(*state, "lox", "print;", members));
    assert_sums(sy_test_post_run(*state, "lox", "print 1; -nil;", members));
    const char *body = sy_test_program_body("lox", FIBONACCI, members);
    assert_sums(sy_test_finish_stream(sy_test_begin_stream(*state, body)).result);
}

static void test_a_trace_shows_the_state_before_each_step(void **state) {
    sy_test_reply reply = sy_test_post_run(
        *state, "assembly", "ICONST 7\nDUP\nPRINT\nDUP\nSTORE x\nLOADCONST \"<\\\"\\n\"\nHALT",
        "\"trace\": {\"from\": 5}");
    assert_int_equal(sy_test_number(reply, "trace.from"), 5);
    assert_true(json_is_false(sy_test_json(reply, "trace.truncated")));
    assert_int_equal(json_array_size(sy_test_json(reply, "trace.steps")), 2);
    assert_int_equal(sy_test_number(reply, "trace.steps.1.step"), 6);
    assert_string_equal(sy_test_text(reply, "trace.steps.1.instruction"), "HALT");
    assert_int_equal(sy_test_number(reply, "trace.steps.1.line"), 7);
    assert_int_equal(sy_test_number(reply, "trace.steps.1.stdout_bytes"), 2);
    assert_string_equal(sy_test_text(reply, "trace.steps.1.stack.0"), "7");
    assert_contains(sy_test_text(reply, "trace.steps.1.stack.1"), "\"<\"");
    assert_string_equal(sy_test_text(reply, "trace.steps.1.globals.0.name"), "x");
    assert_string_equal(sy_test_text(reply, "trace.steps.1.frames.0.function"), "script");
}

static void test_a_trace_finds_a_line_and_opens_values(void **state) {
    const char *source = "class A { m(list) {\nprint list;\n} }\nA().m([1, [2]]); while (true) {}";
    sy_test_reply reply =
        sy_test_post_run(*state, "lox", source,
                         "\"trace\": {\"line\": 2, \"max_frames\": 2, \"steps\": 2, \"stop\": true,"
                         " \"open\": \"variables.list stack.0\"}");
    assert_ran(reply, "instruction_limit", "[1, [2]]\n");
    assert_in_range(sy_test_number(reply, "stats.instructions"), 1, 100);
    assert_string_equal(sy_test_text(reply, "trace.steps.0.frames.0.function"), "m");
    assert_string_equal(sy_test_text(reply, "trace.steps.0.frames.0.class"), "A");
    assert_string_equal(sy_test_text(reply, "trace.steps.0.locals.1"), "[1, [2]]");
    assert_string_equal(sy_test_text(reply, "trace.steps.0.variables.0.name"), "this");
    assert_string_equal(sy_test_text(reply, "trace.steps.0.variables.1.members.1.path"),
                        "variables.list.1");
    assert_string_equal(sy_test_text(reply, "trace.steps.1.operands.0.members.0.value"), "1");
}

static sy_test_reply open_paths(void **state, int length) {
    const char *members = sy_test_format("\"trace\": {\"open\": \"%*s\"}", length, "");
    return sy_test_request(*state, "POST", "/v1/run", sy_test_program_body("lox", "1;", members));
}

static void test_not_line_is_refused_on_the_stack_vm(void **state) {
    const char *body = sy_test_program_body("lox", "1;", "\"trace\": {\"not_line\": 1}");
    assert_problem(sy_test_request(*state, "POST", "/v1/run", body), 400, "`trace.not_line`");
}

static void test_the_open_paths_are_bounded(void **state) {
    assert_ran(open_paths(state, SY_MAXIMUM_OPEN_BYTES), "ok", "");
    assert_problem(open_paths(state, SY_MAXIMUM_OPEN_BYTES + 1), 400, "trace.open");
}

static void test_a_window_has_a_default_and_a_largest_size(void **state) {
    sy_test_reply reply = sy_test_post_run(*state, "lox", FIBONACCI, "\"trace\": {}");
    assert_int_equal(json_array_size(sy_test_json(reply, "trace.steps")), 1000);
    assert_true(json_is_true(sy_test_json(reply, "trace.truncated")));
    reply = sy_test_post_run(*state, "lox", FIBONACCI, "\"trace\": {\"steps\": 10000}");
    assert_true(reply.body_length > 1 << 20); /* more than one frame can hold */
    assert_int_equal(sy_test_number(reply, "trace.steps.9999.step"), 9999);
    reply = sy_test_post_run(*state, "lox", FIBONACCI, "\"trace\": {\"from\": 1e9}");
    assert_int_equal(json_array_size(sy_test_json(reply, "trace.steps")), 0);
}

static void test_wrong_fields_are_named(void **state) {
    static const char *const cases[][2] = {
        {"\"trace\": {\"steps\": 10001}", "trace.steps"},
        {"\"trace\": {\"steps\": 0}", "trace.steps"},
        {"\"trace\": {\"from\": -1}", "trace.from"},
        {"\"trace\": {\"to\": 1}", "trace.to"},
        {"\"trace\": 5", "trace"},
        {"\"profile\": 1", "profile"},
    };
    for (size_t index = 0; index < SY_COUNT_OF(cases); index++) {
        const char *body = sy_test_program_body("lox", "", cases[index][0]);
        assert_problem(sy_test_request(*state, "POST", "/v1/run", body), 400, cases[index][1]);
    }
}

static bool is_passed_on(const char *json) {
    sy_run_reply reply = {0};
    sy_buffer out = {0};
    sy_buffer_append_string(&reply.profile, json);
    sy_observations_write_json(&out, &reply);
    bool passed = out.length > 0;
    sy_buffer_free(&out);
    sy_run_reply_free(&reply);
    return passed;
}

static void test_a_broken_workers_text_stays_in_its_member(void **state) {
    (void)state;
    assert_true(is_passed_on("{\"a\":[\"}]\\\"\\\\\",{}]}"));
    assert_false(is_passed_on("{},\"status\":{}"));
    assert_false(is_passed_on("{\n}"));
    assert_false(is_passed_on("{\"a\":\"}"));
    assert_false(is_passed_on("{\"\xFF\":1}"));
    assert_false(is_passed_on("1"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_profile_sums_to_the_count_however_the_run_ends),
        cmocka_unit_test(test_a_trace_shows_the_state_before_each_step),
        cmocka_unit_test(test_a_trace_finds_a_line_and_opens_values),
        cmocka_unit_test(test_not_line_is_refused_on_the_stack_vm),
        cmocka_unit_test(test_the_open_paths_are_bounded),
        cmocka_unit_test(test_a_window_has_a_default_and_a_largest_size),
        cmocka_unit_test(test_wrong_fields_are_named),
        cmocka_unit_test(test_a_broken_workers_text_stays_in_its_member),
    };
    return cmocka_run_group_tests(tests, sy_test_server_set_up, sy_test_server_tear_down);
}
