/* POST /v1/run and /v1/compile, against one real server. */
#include "protocol/run/reply.h"
#include "protocol/run/request.h"
#include "tests/support/expect.h"
#include "tests/support/http.h"

#include <stdlib.h>

#define SUM "ICONST 10\nICONST 20\nIADD\nPRINT\nHALT"
#define COUNTDOWN \
    "ICONST 5\nloop:\nDUP\nPRINT\nICONST -1\nIADD\nDUP\nJUMPIFZERO done\nJUMP loop\ndone:\nHALT"

static void test_assembly_runs_however_it_was_saved(void **state) {
    sy_test_reply reply = sy_test_post_run(*state, "assembly", SUM, "");
    assert_ran(reply, "ok", "30\n");
    assert_int_equal(sy_test_number(reply, "stats.instructions"), 5);
    assert_int_equal(sy_test_number(reply, "stats.cost_model"), SY_COST_MODEL);
    const char *saved = "\xEF\xBB\xBF"
                        "iconst 10\r\niconst 20\r\niadd\r\nprint\r\nhalt\r\n";
    assert_ran(sy_test_post_run(*state, "assembly", saved, ""), "ok", "30\n");
}

static void test_the_instruction_limit_is_exact(void **state) {
    const char *all = "5\n4\n3\n2\n1\n";
    assert_ran(sy_test_post_run(*state, "assembly", COUNTDOWN, "\"limits\":{\"instructions\":36}"),
               "ok", all);
    sy_test_reply reply =
        sy_test_post_run(*state, "assembly", COUNTDOWN, "\"limits\":{\"instructions\":35}");
    assert_ran(reply, "instruction_limit", all);
    assert_int_equal(sy_test_number(reply, "stats.instructions"), 35);
}

static void test_runaways_end_with_their_own_status_and_output(void **state) {
    static const char *const cases[][3] = {
        {"print 1; while (true) {}", "\"limits\":{\"instructions\":2e7}", "instruction_limit"},
        {"print 1; var s = \"x\"; while (true) s = s + s;", "", "heap_limit"},
        {"while (true) print 1;", "", "output_limit"},
        {"print 1; fun f() { f(); } f();", "", "stack_limit"},
        {"print 1; while (true) {}", "\"limits\":{\"time_ms\":50}", "time_limit"},
    };
    int connections[SY_COUNT_OF(cases)];
    for (size_t index = 0; index < SY_COUNT_OF(cases); index++) {
        const char *body = sy_test_program_body("lox", cases[index][0], cases[index][1]);
        connections[index] = sy_test_begin_run(*state, body);
    }
    assert_serving(*state);
    for (size_t index = 0; index < SY_COUNT_OF(cases); index++) {
        sy_test_reply reply = sy_test_finish_run(connections[index]);
        assert_string_equal(sy_test_text(reply, "status"), cases[index][2]);
        assert_memory_equal(sy_test_text(reply, "stdout"), "1\n", 2);
        assert_int_equal(strlen(sy_test_text(reply, "stdout")), index == 2 ? 1 << 20 : 2);
        assert_int_equal(sy_test_number(reply, "exit_code"), 70);
    }
}

static void test_errors_come_with_their_places(void **state) {
    sy_test_reply reply = sy_test_post_run(*state, "assembly", "HALT\n  FROB\nJUMP nowhere", "");
    assert_ran(reply, "compile_error", "");
    assert_int_equal(sy_test_number(reply, "exit_code"), 65);
    assert_int_equal(sy_test_number(reply, "errors.0.line"), 2);
    assert_int_equal(sy_test_number(reply, "errors.0.column"), 3);
    assert_int_equal(sy_test_number(reply, "errors.1.line"), 3);

    reply = sy_test_post_run(*state, "lox", "fun f() {\n return -nil; }\neprint(1); f();", "");
    assert_ran(reply, "runtime_error", "");
    assert_memory_equal(sy_test_text(reply, "stderr"), "1", 1);
    assert_null(strstr(sy_test_text(reply, "stderr"), sy_test_text(reply, "errors.0.message")));
    assert_string_equal(sy_test_text(reply, "errors.0.trace.0.function"), "f");
    assert_int_equal(sy_test_number(reply, "errors.0.trace.1.line"), 3);

    reply = sy_test_post_run(*state, "lox", "exit(3);", "");
    assert_ran(reply, "runtime_error", "");
    assert_int_equal(sy_test_number(reply, "exit_code"), 3);
}

static void test_input_seed_and_collector_settings_reach_the_run(void **state) {
    assert_ran(sy_test_post_run(*state, "lox", "print readNumber() + 1;", "\"stdin\":\"41\\r\\n\""),
               "ok", "42\n");
    const char *dice = "print random();";
    const char *first = sy_test_text(sy_test_post_run(*state, "lox", dice, "\"seed\":7"), "stdout");
    assert_ran(sy_test_post_run(*state, "lox", dice, "\"seed\":7"), "ok", first);
    assert_string_not_equal(sy_test_text(sy_test_post_run(*state, "lox", dice, ""), "stdout"),
                            first);

    const char *churn = "var kept = []; for (var i = 0; i < 300000; i = i + 1) {"
                        " var item = [i]; if (i % 100 == 0) push(kept, item); }";
    sy_test_reply reply = sy_test_post_run(
        *state, "lox", churn, "\"gc\":{\"young_bytes\":1,\"promote_age\":1,\"events\":true}");
    assert_string_equal(sy_test_text(reply, "gc.events.0.kind"), "minor");
    assert_int_equal(json_array_size(sy_test_json(reply, "gc.events")), SY_MAXIMUM_GC_EVENTS);
    assert_int_equal(sy_test_number(reply, "gc.events_omitted") + SY_MAXIMUM_GC_EVENTS,
                     sy_test_number(reply, "gc.minor_collections") +
                         sy_test_number(reply, "gc.major_collections"));
    assert_true(sy_test_number(reply, "gc.promoted_objects") > 0);
}

static void test_any_bytes_go_in_and_come_out_as_valid_json(void **state) {
    sy_test_reply reply = sy_test_post_run(
        *state, "lox", "write(readLine()); print 0/0; print 1/0;", "\"stdin\":\"a\\u0000b\"");
    assert_memory_equal(sy_test_text(reply, "stdout"), "a\0bnan\ninf\n", 12);
    assert_null(sy_test_json(reply, "stdout_base64"));

    reply = sy_test_post_run(*state, "lox", "print \"a\xE2\x82\xAC\";",
                             "\"limits\":{\"output_bytes\":3}");
    assert_ran(reply, "output_limit", "a\xEF\xBF\xBD");
    assert_string_equal(sy_test_text(reply, "stdout_base64"), "YeKC");

    reply = sy_test_request(*state, "POST", "/v1/run",
                            "{\"language\":\"assembly\",\"source_base64\":\"//4AIGE=\"}");
    assert_ran(reply, "compile_error", "");
}

static void test_large_input_and_output_pass_whole(void **state) {
    enum { LINE_BYTES = 3 << 20 };
    const char *members =
        sy_test_format("\"limits\":{\"output_bytes\":16777216},\"stdin\":\"%0*d\"", LINE_BYTES, 7);
    sy_test_reply reply = sy_test_post_run(*state, "lox", "print readLine();", members);
    assert_ran(reply, "ok", sy_test_format("%0*d\n", LINE_BYTES, 7));
}

static sy_test_reply run_bytecode(const sy_test_server *server, sy_bytes module) {
    sy_run_request request = {{.language = SY_LANGUAGE_BYTECODE, .source = module},
                              {.limits = {100000, 1 << 20, 100, 1000, 10000}}};
    sy_buffer body = {0};
    sy_run_request_write_json(&body, &request);
    sy_test_reply reply = sy_test_request(server, "POST", "/v1/run", sy_buffer_string(&body));
    sy_buffer_free(&body);
    return reply;
}

static void test_compiled_bytecode_runs_and_damage_harms_no_worker(void **state) {
    const char *source = "fun twice(x) { return x + x; }\nprint twice(\"ab\");";
    sy_test_reply reply =
        sy_test_request(*state, "POST", "/v1/compile", sy_test_program_body("lox", source, ""));
    sy_compile_reply compiled = {0};
    sy_refusal refusal;
    assert_true(sy_compile_reply_read_json(sy_bytes_of(reply.body), &compiled, &refusal));
    assert_true(compiled.listing.line_count > 0);
    assert_ran(sy_test_post_run(*state, "assembly", compiled.listing.text, ""), "ok", "abab\n");
    sy_buffer *module = &compiled.bytecode;
    assert_ran(run_bytecode(*state, sy_buffer_bytes(module)), "ok", "abab\n");

    pid_t before[SY_TEST_MAXIMUM_WORKERS] = {0};
    pid_t after[SY_TEST_MAXIMUM_WORKERS] = {0};
    sy_test_server_workers(*state, before);
    for (size_t length = 0; length < module->length; length++) {
        assert_ran(run_bytecode(*state, (sy_bytes){module->bytes, length}), "invalid_bytecode", "");
    }
    unsigned seed = 2;
    for (size_t round = 0; round < 5 * module->length; round++) {
        char *byte = &module->bytes[round / 5];
        char original = *byte;
        *byte = (char)(round % 2 == 0 ? rand_r(&seed) : original ^ (1 << rand_r(&seed) % 8));
        reply = run_bytecode(*state, sy_buffer_bytes(module));
        assert_string_not_equal(sy_test_text(reply, "status"), "internal_error");
        *byte = original;
    }
    sy_test_server_workers(*state, after);
    assert_memory_equal(before, after, sizeof before);
    sy_compile_reply_free(&compiled);
}

static void test_compiling_reports_errors_and_takes_no_run_settings(void **state) {
    sy_test_reply reply =
        sy_test_request(*state, "POST", "/v1/compile", sy_test_program_body("lox", "print;", ""));
    assert_string_equal(sy_test_text(reply, "status"), "compile_error");
    assert_int_equal(sy_test_number(reply, "errors.0.line"), 1);
    assert_string_equal(sy_test_text(reply, "bytecode"), "");
    const char *body = sy_test_program_body("lox", "", "\"seed\":1");
    assert_problem(sy_test_request(*state, "POST", "/v1/compile", body), 400, "`seed`");
}

static void test_compiling_can_leave_out_the_bytecode(void **state) {
    const char *body = sy_test_program_body("lox", "print 1;", "");
    sy_test_reply reply = sy_test_request(*state, "POST", "/v1/compile?bytecode=false", body);
    assert_string_equal(sy_test_text(reply, "bytecode"), "");
    assert_contains(sy_test_text(reply, "assembly"), "PRINT");
    reply = sy_test_request(*state, "POST", "/v1/compile?bytecode=true", body);
    assert_string_not_equal(sy_test_text(reply, "bytecode"), "");
    assert_problem(sy_test_request(*state, "POST", "/v1/compile?bytecode=no", body), 400,
                   "`bytecode`");
}

static void test_a_large_source_is_compiled_and_listed(void **state) {
    enum { LINES = 20000 };
    sy_buffer source = {0};
    for (int line = 0; line < LINES; line++) {
        sy_buffer_format(&source, "print %d;\n", line);
    }
    const char *body = sy_test_program_body("lox", sy_buffer_string(&source), "");
    sy_test_reply reply = sy_test_request(*state, "POST", "/v1/compile", body);
    json_t *lines = sy_test_json(reply, "source_lines");
    assert_int_equal(json_integer_value(json_array_get(lines, json_array_size(lines) - 1)), LINES);
    assert_contains(sy_test_text(reply, "assembly"), "19999");
    sy_buffer_free(&source);
}

static void test_bad_requests_are_problems_that_name_the_field(void **state) {
    static const char *const cases[][2] = {
        {"\"stdn\":\"\"", "`stdn`"},
        {"\"limits\":{\"instructions\":2000000001}", "`limits.instructions`"},
        {"\"limits\":{\"heap_bytes\":134217729}", "`limits.heap_bytes`"},
        {"\"limits\":{\"call_depth\":1000001}", "`limits.call_depth`"},
        {"\"limits\":{\"output_bytes\":16777217}", "`limits.output_bytes`"},
        {"\"limits\":{\"time_ms\":120001}", "`limits.time_ms`"},
        {"\"seed\":9.223372036854775808e18", "`seed`"},
        {"\"gc\":{\"promote_age\":0}", "`gc.promote_age`"},
        {"\"gc\":{\"promote_age\":101}", "`gc.promote_age`"},
        {"\"gc\":{\"young_bytes\":134217729}", "`gc.young_bytes`"},
        {"oops", "not valid JSON"},
    };
    for (size_t index = 0; index < SY_COUNT_OF(cases); index++) {
        const char *body = sy_test_program_body("lox", "", cases[index][0]);
        assert_problem(sy_test_request(*state, "POST", "/v1/run", body), 400, cases[index][1]);
    }
    assert_ran(sy_test_post_run(*state, "lox", "",
                                "\"limits\":{\"instructions\":2000000000,\"heap_bytes\":134217728,"
                                "\"call_depth\":1000000,\"output_bytes\":16777216,"
                                "\"time_ms\":120000},\"seed\":9223372036854775807,"
                                "\"gc\":{\"promote_age\":100,\"young_bytes\":134217728}"),
               "ok", "");
}

static void test_a_module_is_at_most_twenty_three_mebibytes(void **state) {
#define MODULE(ending) \
    sy_test_format("{\"language\":\"bytecode\",\"source\":\"%0*d" ending "\"}", digits, 0)
    int digits = (23 << 20) / 3 * 4; /* which leaves two bytes */
    assert_ran(sy_test_request(*state, "POST", "/v1/run", MODULE("AAA=")), "invalid_bytecode", "");
    assert_problem(sy_test_request(*state, "POST", "/v1/run", MODULE("AAAA")), 413, "24117249");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_assembly_runs_however_it_was_saved),
        cmocka_unit_test(test_the_instruction_limit_is_exact),
        cmocka_unit_test(test_runaways_end_with_their_own_status_and_output),
        cmocka_unit_test(test_errors_come_with_their_places),
        cmocka_unit_test(test_input_seed_and_collector_settings_reach_the_run),
        cmocka_unit_test(test_any_bytes_go_in_and_come_out_as_valid_json),
        cmocka_unit_test(test_large_input_and_output_pass_whole),
        cmocka_unit_test(test_compiled_bytecode_runs_and_damage_harms_no_worker),
        cmocka_unit_test(test_compiling_reports_errors_and_takes_no_run_settings),
        cmocka_unit_test(test_compiling_can_leave_out_the_bytecode),
        cmocka_unit_test(test_a_large_source_is_compiled_and_listed),
        cmocka_unit_test(test_bad_requests_are_problems_that_name_the_field),
        cmocka_unit_test(test_a_module_is_at_most_twenty_three_mebibytes),
    };
    return cmocka_run_group_tests(tests, sy_test_server_set_up, sy_test_server_tear_down);
}
