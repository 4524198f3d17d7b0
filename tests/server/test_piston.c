/* Piston's routes. */
#include "server/piston/version_range.h"
#include "server/worker/sandbox.h"
#include "tests/support/expect.h"
#include "tests/support/watching.h"

#define LOX "\"language\": \"lox\", \"version\": \"*\""
#define EMPTY_PROGRAM LOX ", \"files\": [{\"content\": \"\"}]"

static sy_test_reply post(void **state, const char *members) {
    return sy_test_request(*state, "POST", "/api/v2/execute", sy_test_format("{%s}", members));
}

/* The source is as it stands in JSON. */
static sy_test_reply execute(void **state, const char *source, const char *members) {
    sy_test_reply reply =
        post(state, sy_test_format(LOX ", \"files\": [{\"content\": \"%s\"}]%s", source, members));
    assert_int_equal(reply.status, 200);
    return reply;
}

static void test_a_run_has_both_streams_apart_and_together(void **state) {
    sy_test_reply reply = execute(state, "print readLine(); eprint(2); print readByte();",
                                  ", \"stdin\": \"a\", \"args\": [\"1\"], \"unknown\": 1");
    assert_string_equal(sy_test_text(reply, "language"), "lox");
    assert_string_equal(sy_test_text(reply, "run.stdout"), "a\n-1\n");
    assert_string_equal(sy_test_text(reply, "run.stderr"), "2\n");
    assert_string_equal(sy_test_text(reply, "run.output"), "a\n2\n-1\n");
    assert_int_equal(sy_test_number(reply, "run.code"), 0);
    assert_true(json_is_null(sy_test_json(reply, "run.status")));
    assert_true(json_is_null(sy_test_json(reply, "run.signal")));
    assert_string_equal(sy_test_text(execute(state, "print readByte();", ""), "run.output"),
                        "10\n");
}

static void test_errors_are_on_standard_error(void **state) {
    sy_test_reply reply = execute(state, "print 1; -nil;", "");
    assert_string_equal(sy_test_text(reply, "run.output"),
                        "1\nOperand must be a number.\n[line 1] in script\n");
    assert_string_equal(sy_test_text(reply, "run.status"), "RE");
    assert_int_equal(sy_test_number(reply, "run.code"), 70);
    assert_int_equal(sy_test_number(execute(state, "exit(3);", ""), "run.code"), 3);
    assert_contains(sy_test_text(execute(state, "print null;", ""), "run.stderr"),
                    "in script\nHint: Lox's empty value is nil.\n");
    assert_string_equal(sy_test_text(execute(state, "fun main() {}", ""), "run.stderr"), "");
    reply =
        post(state, "\"language\": \"asm\", \"version\": \"0.x\", \"files\": [{\"content\": \"00\","
                    " \"encoding\": \"hex\"}, {\"name\": \"a.asm\", \"content\": \"NO\"}]");
    assert_string_equal(sy_test_text(reply, "language"), "assembly");
    assert_contains(sy_test_text(reply, "run.stderr"), "a.asm:1:1: ");
    assert_int_equal(sy_test_number(reply, "run.code"), 65);
}

static void test_limits_read_as_kills(void **state) {
    static const char *const cases[][3] = {
        {"while (true) {}", ", \"run_timeout\": 3000, \"run_cpu_time\": 5", "TO"},
        {"var s = repeat(chr(65), 999); while (true) print s;", "", "OL"},
        {"var s = repeat(chr(65), 999); while (true) eprint(s);", "", "EL"},
        {"repeat(chr(65), 2000000);", ", \"run_memory_limit\": 1000000", "SG"},
    };
    for (size_t index = 0; index < SY_COUNT_OF(cases); index++) {
        sy_test_reply reply = execute(state, cases[index][0], cases[index][1]);
        assert_string_equal(sy_test_text(reply, "run.status"), cases[index][2]);
        assert_string_equal(sy_test_text(reply, "run.signal"), "SIGKILL");
        assert_true(json_is_null(sy_test_json(reply, "run.code")));
    }
    sy_test_reply reply =
        execute(state, cases[3][0], ", \"run_memory_limit\": -1, \"run_timeout\": 120000");
    assert_int_equal(sy_test_number(reply, "run.code"), 0);
}

static void test_a_limit_over_its_ceiling_is_lowered_to_it(void **state) {
    static const char limits[] =
        ", \"run_memory_limit\": 1e300, \"run_timeout\": 1e9, \"run_cpu_time\": 1e9,"
        " \"compile_memory_limit\": 1e12, \"compile_timeout\": 1e9, \"compile_cpu_time\": 1e9";
    /* The first is over the default of 64 MiB, and the second over the ceiling of 128. */
    assert_string_equal(
        sy_test_text(execute(state, "print len([0] * 10000000);", limits), "run.stdout"),
        "10000000\n");
    assert_string_equal(sy_test_text(execute(state, "[0] * 17000000;", limits), "run.status"),
                        "SG");
}

static void test_the_limits_themselves_are_allowed(void **state) {
    execute(state, "", ", \"run_timeout\": 120000, \"run_memory_limit\": 134217728");
    for (int over = 0; over < 2; over++) {
        const char *body =
            sy_test_format("{" LOX ", \"files\": [{\"content\": \"%*s\"}]}", (4 << 20) + over, "");
        assert_int_equal(sy_test_request(*state, "POST", "/api/v2/execute", body).status,
                         over ? 413 : 200);
    }
}

/* Each body is 100 kB, and its tree some 4 MB. */
static void test_a_waiting_request_does_not_keep_its_unknown_fields(void **state) {
    (void)state;
    sy_test_server *server = sy_test_server_start(SY_TEST_ENDLESS_FLAGS "--workers 1");
    int connections[40] = {sy_test_begin_run(server, SY_TEST_ENDLESS_BODY)};
    sy_test_server_await_busy_worker(server);
    sy_buffer body = {0};
    sy_buffer_format(&body, "{" LOX ", \"files\": [{\"content\": \"%40000s\"}], \"unknown\": [",
                     "");
    for (int count = 0; count < 20000; count++) {
        sy_buffer_append_string(&body, "{},");
    }
    sy_buffer_append_string(&body, "0]}");
    for (size_t index = 1; index < SY_COUNT_OF(connections); index++) {
        connections[index] = sy_test_connect(server);
        sy_test_send_request(connections[index], "POST", "/api/v2/execute",
                             sy_buffer_string(&body));
    }
    sy_buffer_free(&body);
    assert_eventually(sy_test_metric(server, "queue_depth{pool=\"programs\",lane=\"medium\"}") ==
                      39);
    if (!SY_SANITIZED) { /* AddressSanitizer holds on to freed memory, to catch its use. */
        assert_in_range(sy_test_server_kibibytes(server), 0, 60 << 10);
    }
    for (size_t index = SY_COUNT_OF(connections); index > 0; index--) {
        sy_test_reset(connections[index - 1]);
    }
    sy_test_server_stop(server);
}

static void test_refusals_use_pistons_words(void **state) {
    static const char *const cases[][2] = {
        {"", "language is required as a string"},
        {"\"language\": \"lox\", \"version\": 1", "version is required as a string"},
        {LOX, "files is required as an array"},
        {LOX ", \"files\": [{\"content\": \"\"}, 1]", "files[1].content is required as a string"},
        {"\"language\": \"Lox\", \"version\": \"*\", \"files\": []", "Lox-* runtime is unknown"},
        {"\"language\": \"lox\", \"version\": \"99\", \"files\": []", "lox-99 runtime is unknown"},
        {LOX ", \"files\": []", "files must include at least one utf8 encoded file"},
        {EMPTY_PROGRAM ", \"run_timeout\": \"1\"", "If specified, run_timeout must be a number"},
        {EMPTY_PROGRAM ", \"run_cpu_time\": -1", "run_cpu_time must be non-negative"},
    };
    for (size_t index = 0; index < SY_COUNT_OF(cases); index++) {
        sy_test_reply reply = post(state, cases[index][0]);
        assert_int_equal(reply.status, 400);
        assert_string_equal(sy_test_text(reply, "message"), cases[index][1]);
    }
    assert_contains(sy_test_text(post(state, "{"), "message"), "JSON");
    const sy_test_server *server = *state;
    assert_shell(sy_test_format("curl -s --noproxy '*' %s/api/v2/packages", server->address), 0,
                 "{\"message\":\"Not Found\"}\n", "");
}

static void test_a_closed_server_is_closed_here_too(void **state) {
    (void)state;
    void *server = sy_test_server_start("--require-token");
    sy_test_reply reply = post(&server, EMPTY_PROGRAM);
    assert_int_equal(reply.status, 401);
    assert_contains(sy_test_text(reply, "message"), "needs a token");
    assert_int_equal(sy_test_request(server, "GET", "/api/v2/runtimes", NULL).status, 401);
    sy_test_server_stop(server);
}

static void test_ranges_read_as_npm_reads_them(void **state) {
    (void)state;
    static const char *const holding[] = {
        "*",      "x",      "1",  "1.x",    "1.2.*", "1.2.3",   "v1.2.3",    "=1.2.3",
        "^1.0.0", "~1.2.1", "~1", ">= 1.2", "<=1.2", ">1.1 <2", "1.0 - 1.2", "0.1 || 1"};
    static const char *const failing[] = {
        "2",         "1.3.x",    "1.2.4",   "^0.1",
        "^1.3",      "~1.1",     ">1.2",    "<1.2.3",
        "1.0 - 1.1", "0.1 || 2", "latest",  "1.2.3-beta",
        "1 | 1",     ">",        "1.2.3.4", "99999999999999999999999"};
    for (size_t index = 0; index < SY_COUNT_OF(holding); index++) {
        if (!sy_version_is_in_range("1.2.3", holding[index])) {
            fail_msg("%s should hold 1.2.3", holding[index]);
        }
    }
    for (size_t index = 0; index < SY_COUNT_OF(failing); index++) {
        if (sy_version_is_in_range("1.2.3", failing[index])) {
            fail_msg("%s should not hold 1.2.3", failing[index]);
        }
    }
    assert_true(sy_version_is_in_range("0.1.5", "^0.1.0"));
    assert_false(sy_version_is_in_range("0.2.0", "^0.1.0"));
}

static void test_the_manuals_example_works(void **state) {
    const sy_test_server *server = *state;
    sy_outcome outcome = sy_shell(
        sy_test_format("sed -n '/^```sh/,/^```$/{/^```/d; s|http://127.0.0.1:8080|%s|; p}' "
                       "docs/integrator/piston.md | no_proxy='*' sh -e",
                       server->address));
    assert_contains(outcome.out, "\"output\":\"42\\n\",\"code\":0");
    assert_string_equal(
        sy_test_text(sy_test_request(server, "GET", "/api/v2/runtimes", NULL), "1.aliases.0"),
        "asm");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_run_has_both_streams_apart_and_together),
        cmocka_unit_test(test_errors_are_on_standard_error),
        cmocka_unit_test(test_limits_read_as_kills),
        cmocka_unit_test(test_a_limit_over_its_ceiling_is_lowered_to_it),
        cmocka_unit_test(test_the_limits_themselves_are_allowed),
        cmocka_unit_test(test_a_waiting_request_does_not_keep_its_unknown_fields),
        cmocka_unit_test(test_refusals_use_pistons_words),
        cmocka_unit_test(test_a_closed_server_is_closed_here_too),
        cmocka_unit_test(test_ranges_read_as_npm_reads_them),
        cmocka_unit_test(test_the_manuals_example_works),
    };
    return cmocka_run_group_tests(tests, sy_test_server_set_up, sy_test_server_tear_down);
}
