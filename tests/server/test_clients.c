/* Clients that are slow, or that leave. */
#include "tests/support/expect.h"
#include "tests/support/http.h"

#include <sys/socket.h>
#include <unistd.h>

#define LARGE_REPLY_BODY                                                        \
    "{\"language\":\"lox\",\"source\":\"write(repeat(\\\"x\\\", 16000000));\"," \
    "\"limits\":{\"output_bytes\":16000000}}"

static void test_slow_senders_meet_a_deadline(void **state) {
    (void)state;
    sy_test_server *server = sy_test_server_start("--client-timeout-ms 700 --idle-timeout-ms 300");
    int silent = sy_test_connect(server);
    int slow_head = sy_test_connect(server);
    sy_test_send(slow_head, "GET /healthz HTTP/1.1\r\nHost: test\r\nA: ");
    int slow_body = sy_test_connect(server);
    sy_test_send(slow_body,
                 "POST /v1/run HTTP/1.1\r\nHost: test\r\nContent-Length: 100000\r\n\r\n");
    int idle = sy_test_connect(server);
    sy_test_send_request(idle, "GET", "/healthz", NULL);
    assert_int_equal(sy_test_receive(idle).status, 200);
    while (!sy_test_has_input(slow_head) || !sy_test_has_input(slow_body)) {
        sy_test_send(slow_head, "a");
        sy_test_send(slow_body, " ");
        sy_test_sleep_ms(20);
    }
    assert_problem(sy_test_receive(slow_head), 408, "head");
    assert_problem(sy_test_receive(slow_body), 408, "body");
    sy_test_expect_end(slow_head);
    sy_test_expect_end(slow_body);
    sy_test_expect_end(silent);
    sy_test_expect_end(idle);
    sy_test_server_stop(server);
}

static void test_a_steady_upload_may_outlast_the_timeout(void **state) {
    (void)state;
    sy_test_server *server = sy_test_server_start("--client-timeout-ms 1000");
    int connection = sy_test_connect(server);
    sy_test_send(connection,
                 "POST /v1/run HTTP/1.1\r\nHost: test\r\nContent-Length: 7100000\r\n\r\n");
    for (int piece = 0; piece < 70; piece++) {
        sy_test_send(connection, sy_test_format("%100000s", ""));
        sy_test_sleep_ms(20);
    }
    sy_test_send(connection, sy_test_format("%100000s", sy_test_program_body("lox", "", "")));
    assert_ran(sy_test_finish_run(connection), "ok", "");
    sy_test_server_stop(server);
}

static void test_a_client_that_never_reads_is_dropped(void **state) {
    (void)state;
    sy_test_server *server = sy_test_server_start("--client-timeout-ms 500");
    size_t before = sy_test_server_descriptors(server);
    int connection = sy_test_begin_run(server, LARGE_REPLY_BODY);
    assert_int_equal(sy_test_receive_head(connection).status, 200);
    assert_eventually(sy_test_server_descriptors(server) == before);
    close(connection);
    sy_test_server_stop(server);
}

static void test_a_steady_reader_may_outlast_the_timeout(void **state) {
    (void)state;
    static char piece[200000];
    sy_test_server *server = sy_test_server_start("--client-timeout-ms 1000");
    int connection = sy_test_begin_run(server, LARGE_REPLY_BODY);
    assert_int_equal(sy_test_receive_head(connection).status, 200);
    for (int count = 0; count < 80; count++) {
        assert_int_equal(recv(connection, piece, sizeof piece, MSG_WAITALL), sizeof piece);
        sy_test_sleep_ms(25);
    }
    close(connection);
    sy_test_server_stop(server);
}

static void test_a_connection_is_kept_between_requests(void **state) {
    (void)state;
    sy_test_server *server = sy_test_server_start("--client-timeout-ms 700");
    int served = sy_test_connect(server);
    sy_test_send_request(served, "GET", "/healthz", NULL);
    assert_int_equal(sy_test_receive(served).status, 200);
    sy_test_expect_end(sy_test_connect(server));
    assert_false(sy_test_has_input(served));

    /* Nor may a client keep its connection after its last reply, by never closing it. */
    size_t descriptors = sy_test_server_descriptors(server);
    sy_test_send_with_headers(served, "GET", "/healthz", "Connection: close\r\n", NULL);
    assert_int_equal(sy_test_receive(served).status, 200);
    assert_eventually(sy_test_server_descriptors(server) == descriptors - 1);
    close(served);
    sy_test_server_stop(server);
}

static void test_leaving_at_any_stage_frees_the_worker(void **state) {
    (void)state;
    sy_test_server *server = sy_test_server_start(SY_TEST_ENDLESS_FLAGS "--workers 1");
    int running = sy_test_begin_run(server, SY_TEST_ENDLESS_BODY);
    sy_test_server_await_busy_worker(server);
    sy_test_reset(sy_test_begin_run(server, sy_test_format("%4000000s", SY_TEST_ENDLESS_BODY)));
    int queued = sy_test_begin_run(server, SY_TEST_ENDLESS_BODY);
    sy_test_request(server, "GET", "/healthz", NULL);
    sy_test_reset(queued);
    close(running);
    sy_test_server_await_idle_workers(server);

    int being_written = sy_test_begin_run(server, LARGE_REPLY_BODY);
    assert_int_equal(sy_test_receive_head(being_written).status, 200);
    close(being_written);
    close(sy_test_begin_run(server, LARGE_REPLY_BODY)); /* Writing to this raises SIGPIPE. */
    assert_serving(server);
    sy_test_server_await_idle_workers(server);
    sy_test_server_stop(server);
}

static void test_a_half_closed_run_is_cancelled_after_its_grace(void **state) {
    (void)state;
    sy_test_server *server = sy_test_server_start(SY_TEST_ENDLESS_FLAGS);
    int connection = sy_test_begin_run(server, SY_TEST_ENDLESS_BODY);
    shutdown(connection, SHUT_WR);
    sy_test_reply reply = sy_test_finish_run(connection);
    assert_ran(reply, "cancelled", "1\n");
    assert_true(sy_test_number(reply, "stats.instructions") > 0);
    sy_test_server_stop(server);
}

static void test_a_full_queue_says_when_to_retry(void **state) {
    (void)state;
    sy_test_server *server = sy_test_server_start(SY_TEST_ENDLESS_FLAGS "--queue-limit 1");
    const char *body = sy_test_program_body("lox", "", "");
    int running = sy_test_begin_run(server, SY_TEST_ENDLESS_BODY);
    sy_test_server_await_busy_worker(server);
    sy_test_reply reply = sy_test_request(server, "POST", "/v1/run", body);
    assert_problem(reply, 503, "queue");
    assert_string_equal(sy_test_header(reply, "Retry-After"), "1");
    sy_test_reset(running);
    assert_eventually(sy_test_request(server, "POST", "/v1/run", body).status == 200);
    sy_test_server_stop(server);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_slow_senders_meet_a_deadline),
        cmocka_unit_test(test_a_steady_upload_may_outlast_the_timeout),
        cmocka_unit_test(test_a_client_that_never_reads_is_dropped),
        cmocka_unit_test(test_a_steady_reader_may_outlast_the_timeout),
        cmocka_unit_test(test_a_connection_is_kept_between_requests),
        cmocka_unit_test(test_leaving_at_any_stage_frees_the_worker),
        cmocka_unit_test(test_a_half_closed_run_is_cancelled_after_its_grace),
        cmocka_unit_test(test_a_full_queue_says_when_to_retry),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
