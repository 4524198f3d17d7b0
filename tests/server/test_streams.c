/* POST /v1/run with Accept: text/event-stream. */
#include "tests/support/events.h"
#include "tests/support/expect.h"
#include "tests/support/watching.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#define GARBAGE "var a; for (var i = 0; i < 2000; i = i + 1) a = [i];"

static int set_up(void **state) {
    *state = sy_test_server_start(SY_TEST_ENDLESS_FLAGS "--workers 3");
    return 0;
}

static int begin(void **state, const char *source, const char *members) {
    return sy_test_begin_stream(*state, sy_test_program_body("lox", source, members));
}

static sy_test_events stream(void **state, const char *source, const char *members) {
    return sy_test_finish_stream(begin(state, source, members));
}

static void test_events_come_in_the_order_written(void **state) {
    sy_test_events events = stream(state, "print 1; eprint(2); print 3; -nil;", "");
    assert_string_equal(events.order, "oeor");
    assert_string_equal(events.output[SY_STDOUT].bytes, "1\n3\n");
    assert_string_equal(events.output[SY_STDERR].bytes, "2\n");
    assert_string_equal(sy_test_text(events.result, "status"), "runtime_error");
    events = stream(state, "print;", "");
    assert_string_equal(events.order, "r");
    assert_string_equal(sy_test_text(events.result, "status"), "compile_error");
}

static void test_a_bad_request_is_refused_as_usual(void **state) {
    assert_problem(sy_test_finish_run(begin(state, "", "\"sed\": 1")), 400, "sed");
}

static void test_the_type_with_the_greater_weight_is_sent(void **state) {
    static const char *const cases[][2] = {
        {"*/*", "application/json"},
        {"text/event-stream;q=0, application/json", "application/json"},
        {"application/json, text/event-stream;q=0.1", "application/json"},
        {"text/event-stream;Q=0.5, */*", "application/json"},
        {"text/event-stream;charset=utf-8;q=0.5, application/*;q=0.6", "application/json"},
        {"text/*, text/event-stream;q=0", "application/json"},
        {"text/html", "application/json"},
        {"application/json, text/event-stream", "text/event-stream"},
        {"text/event-stream;seq=0, */*", "text/event-stream"},
        {"application/json;q=0, */*", "text/event-stream"},
        {"application/json;q=0.5\r\nAccept: text/event-stream", "text/event-stream"},
        {"application/json;q=0.1 , Text/Event-Stream; q=0.9", "text/event-stream"},
    };
    int connection = sy_test_connect(*state); /* which outlives each stream */
    const char *body = sy_test_program_body("lox", "print 1;", "");
    for (size_t index = 0; index < 2 * SY_COUNT_OF(cases); index++) {
        const char *const *pair = cases[index % SY_COUNT_OF(cases)];
        sy_test_send(connection,
                     sy_test_format(
                         "POST /v1/run HTTP/1.1\r\nHost: test\r\nAccept: %s\r\nContent-Length: %zu"
                         "\r\n\r\n%s",
                         pair[0], strlen(body), body));
        assert_string_equal(sy_test_header(sy_test_receive(connection), "Content-Type"), pair[1]);
    }
    close(connection);
}

static void test_collections_are_those_of_the_result(void **state) {
    sy_test_events events =
        stream(state, GARBAGE, "\"gc\": {\"young_bytes\": 4096, \"events\": true}");
    size_t count = json_array_size(events.collections);
    assert_true(count > 5);
    assert_true(json_equal(events.collections, sy_test_json(events.result, "gc.events")));
    events = stream(state, GARBAGE, "\"gc\": {\"young_bytes\": 4096}");
    assert_int_equal(json_array_size(events.collections), count);
    assert_int_equal(json_array_size(sy_test_json(events.result, "gc.events")), 0);
    events = stream(state, GARBAGE, "\"gc\": {\"young_bytes\": 4096, \"events\": false}");
    assert_string_equal(events.order, "r");
    events = stream(state, "for (var j = 0; j < 200; j = j + 1) {" GARBAGE "}",
                    "\"gc\": {\"young_bytes\": 4096, \"events\": true}");
    assert_int_equal(json_array_size(events.collections), SY_MAXIMUM_GC_EVENTS);
    assert_true(sy_test_number(events.result, "gc.events_omitted") > 0);
}

static void test_no_character_is_split(void **state) {
    sy_test_events events = stream(state, "write(repeat(\"é€😀\", 50000));", "");
    assert_int_equal(events.output[SY_STDOUT].length, 450000);
    assert_int_equal(events.encoded_pieces, 0);
    events = stream(state, "write(chr(195)); eprint(1); write(chr(169));", "");
    assert_string_equal(events.output[SY_STDOUT].bytes, "é");
    assert_int_equal(events.encoded_pieces, 0);
}

static void test_other_bytes_arrive_whole(void **state) {
    sy_test_events events = stream(state, "write(chr(255) + chr(0) + chr(226) + chr(130));", "");
    assert_int_equal(events.output[SY_STDOUT].length, 4);
    assert_memory_equal(events.output[SY_STDOUT].bytes, "\xFF\0\xE2\x82", 4);
}

static void test_output_arrives_while_it_runs_and_hanging_up_cancels(void **state) {
    for (int is_polite = 0; is_polite < 2; is_polite++) {
        int connection = sy_test_begin_stream(*state, SY_TEST_ENDLESS_BODY);
        sy_test_await_text(connection, "event: stdout\ndata: {\"text\":\"1\\n\"}\n\n");
        if (is_polite) {
            shutdown(connection, SHUT_WR);
            sy_test_events events = sy_test_finish_stream(connection);
            assert_string_equal(sy_test_text(events.result, "status"), "cancelled");
            assert_string_equal(events.output[SY_STDOUT].bytes, "1\n");
        } else {
            sy_test_reset(connection);
        }
        sy_test_server_await_idle_workers(*state);
    }
}

static void test_progress_gives_the_count_that_goes_with_the_output(void **state) {
    const char *source = "while (true) { write(1); for (var i = 0; i < 20000; i = i + 1) {} }";
    int connection =
        begin(state, source, "\"progress\": true, \"limits\": {\"instructions\": 1e11}");
    sy_test_await_text(connection, "event: progress");
    shutdown(connection, SHUT_WR);
    sy_test_events events = sy_test_finish_stream(connection);
    assert_in_range(events.progress, 1, sy_test_number(events.result, "stats.instructions"));
    size_t written = events.progress_stdout;
    events = stream(state, source,
                    sy_test_format("\"limits\": {\"instructions\": %" PRIu64 "}", events.progress));
    assert_int_equal(events.output[SY_STDOUT].length, written);
    assert_string_equal(events.order, "or");
}

/* Three workers leave the long lane one, so the second job is stopped and has to start again. */
static void test_a_job_that_starts_again_is_heard_once(void **state) {
    int first = sy_test_begin_stream(*state, SY_TEST_ENDLESS_BODY);
    sy_test_await_text(first, "event: stdout");
    int second = begin(state, "var t = clock(); print t; while (clock() < 0.3) {} print t;", "");
    sy_test_sleep_ms(700);
    sy_test_reset(first);
    sy_test_events events = sy_test_finish_stream(second);
    assert_string_equal(sy_test_text(events.result, "status"), "ok");
    sy_bytes lines = events.output[SY_STDOUT];
    assert_int_equal(strcspn(lines.bytes, "\n") + 1, lines.length / 2);
    assert_memory_equal(lines.bytes, lines.bytes + lines.length / 2, lines.length / 2);
}

static void test_a_lost_worker_ends_the_stream_with_a_result(void **state) {
    int connection = sy_test_begin_stream(*state, SY_TEST_ENDLESS_BODY);
    sy_test_await_text(connection, "event: stdout");
    kill(sy_test_server_await_busy_worker(*state), SIGKILL);
    sy_test_events events = sy_test_finish_stream(connection);
    assert_string_equal(sy_test_text(events.result, "status"), "internal_error");
    assert_string_equal(events.output[SY_STDOUT].bytes, "1\n");
}

static long long budget_used(void **state) {
    return sy_test_metric(*state, "memory_budget_used_bytes");
}

/* Each of these bytes takes six in JSON, so the whole reply would be 48 MB. */
static void test_a_slow_reader_holds_no_worker_and_little_more_than_its_output(void **state) {
    for (int reads = 0; reads < 2; reads++) {
        int connection = begin(state, "var s = repeat(chr(1), 1000); while (true) write(s);",
                               "\"limits\": {\"output_bytes\": 8000000}");
        sy_test_await_text(connection, "event: stdout");
        sy_test_server_await_idle_workers(*state);
        assert_eventually(budget_used(state) < 17000000);
        assert_true(budget_used(state) > 8000000);
        if (reads) {
            sy_test_events events = sy_test_finish_stream(connection);
            assert_string_equal(sy_test_text(events.result, "status"), "output_limit");
            assert_int_equal(strspn(events.output[SY_STDOUT].bytes, "\1"), 8000000);
        } else {
            sy_test_reset(connection);
        }
        assert_eventually(budget_used(state) < 100000);
    }
}

/* The second run never gets a place in the long lane. */
static void test_a_silent_stream_has_a_heartbeat_running_or_waiting(void **state) {
    int unhurried = sy_test_begin_stream(*state, SY_TEST_ENDLESS_BODY);
    sy_test_server *server =
        sy_test_server_start(SY_TEST_ENDLESS_FLAGS "--workers 1 --idle-timeout-ms 500");
    int running = sy_test_begin_stream(server, SY_TEST_ENDLESS_BODY);
    sy_test_await_text(running, "event: stdout");
    int waiting = sy_test_begin_stream(server, SY_TEST_ENDLESS_BODY);
    sy_test_await_text(running, "\"}\n\n\r\nb\r\n: running\n\n");
    sy_test_await_text(waiting, ": running\n\n");
    shutdown(waiting, SHUT_WR);
    assert_string_equal(sy_test_finish_stream(waiting).order, "r");
    sy_test_reset(running);
    sy_test_server_stop(server);
    char start[4096] = "";
    assert_true(recv(unhurried, start, sizeof start - 1, 0) > 0);
    assert_null(strstr(start, ": running"));
    sy_test_reset(unhurried);
}

static void test_stopping_the_server_ends_a_stream_with_a_result(void **state) {
    (void)state;
    sy_test_server *server = sy_test_server_start(SY_TEST_ENDLESS_FLAGS "--drain-ms 0");
    int connection = sy_test_begin_stream(server, SY_TEST_ENDLESS_BODY);
    sy_test_await_text(connection, "event: stdout");
    sy_test_server_stop(server);
    assert_string_equal(sy_test_text(sy_test_finish_stream(connection).result, "status"),
                        "cancelled");
}

static void test_a_server_can_stop_while_a_streams_worker_is_stuck(void **state) {
    (void)state;
    sy_test_server *server = sy_test_server_start(SY_TEST_ENDLESS_FLAGS "--drain-ms 0");
    int connection = sy_test_begin_stream(server, SY_TEST_ENDLESS_BODY);
    sy_test_await_text(connection, "event: stdout");
    kill(sy_test_server_await_busy_worker(server), SIGSTOP);
    sy_test_reset(connection);
    sy_test_server_stop(server);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_events_come_in_the_order_written),
        cmocka_unit_test(test_a_bad_request_is_refused_as_usual),
        cmocka_unit_test(test_the_type_with_the_greater_weight_is_sent),
        cmocka_unit_test(test_collections_are_those_of_the_result),
        cmocka_unit_test(test_no_character_is_split),
        cmocka_unit_test(test_other_bytes_arrive_whole),
        cmocka_unit_test(test_output_arrives_while_it_runs_and_hanging_up_cancels),
        cmocka_unit_test(test_progress_gives_the_count_that_goes_with_the_output),
        cmocka_unit_test(test_a_job_that_starts_again_is_heard_once),
        cmocka_unit_test(test_a_lost_worker_ends_the_stream_with_a_result),
        cmocka_unit_test(test_a_slow_reader_holds_no_worker_and_little_more_than_its_output),
        cmocka_unit_test(test_a_silent_stream_has_a_heartbeat_running_or_waiting),
        cmocka_unit_test(test_stopping_the_server_ends_a_stream_with_a_result),
        cmocka_unit_test(test_a_server_can_stop_while_a_streams_worker_is_stuck),
    };
    return cmocka_run_group_tests(tests, set_up, sy_test_server_tear_down);
}
