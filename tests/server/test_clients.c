/* Clients that are slow, that leave, or that are too many. */
#include "tests/support/expect.h"
#include "tests/support/http.h"

#include <stdio.h>
#include <stdlib.h>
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
    sy_test_send(slow_head, "GET /healthz HTTP/1.1\r\nA: ");
    int slow_body = sy_test_connect(server);
    sy_test_send(slow_body, "POST /v1/run HTTP/1.1\r\nContent-Length: 100000\r\n\r\n");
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
    sy_test_send(connection, "POST /v1/run HTTP/1.1\r\nContent-Length: 7100000\r\n\r\n");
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
    assert_serving(server);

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

static int begin_upload(const sy_test_server *server, const char *body) {
    char head[80];
    snprintf(head, sizeof head, "POST /v1/run HTTP/1.1\r\nContent-Length: %zu\r\n\r\n",
             strlen(body) + 1);
    int connection = sy_test_connect(server);
    sy_test_send(connection, head);
    sy_test_send(connection, body);
    return connection;
}

/* If the server was still reading the upload, that may be what it refuses, so it starts again. */
static bool is_crowded_out(const sy_test_server *server, const char *other, const char *upload,
                           int *holder) {
    if (sy_test_has_input(*holder)) {
        sy_test_reset(*holder);
        *holder = begin_upload(server, upload);
    }
    return sy_test_finish_run(sy_test_begin_run(server, other)).status == 503 &&
           !sy_test_has_input(*holder);
}

/* Sends all but the last byte of an upload, and returns once that leaves no room for the other. */
static int hold_budget(const sy_test_server *server, const char *upload, const char *other) {
    char *copies[] = {strdup(upload), strdup(other)};
    int holder = begin_upload(server, copies[0]);
    assert_eventually(is_crowded_out(server, copies[1], copies[0], &holder));
    free(copies[0]);
    free(copies[1]);
    return holder;
}

static void test_uploads_and_replies_share_the_memory_budget(void **state) {
    (void)state;
    sy_test_server *server = sy_test_server_start("--memory-budget 16MiB");
    const char *padded = sy_test_format("%3000000s", sy_test_program_body("lox", "", ""));
    assert_ran(sy_test_request(server, "POST", "/v1/run", padded), "ok", "");
    int holder = hold_budget(server, padded, padded);
    sy_test_reset(holder);
    assert_eventually(sy_test_request(server, "POST", "/v1/run", padded).status == 200);
    assert_problem(sy_test_request(server, "POST", "/v1/run", LARGE_REPLY_BODY), 503, "memory");
    assert_serving(server);
    sy_test_server_stop(server);
}

static void test_large_uploads_leave_room_for_small_requests(void **state) {
    (void)state;
    sy_test_server *server =
        sy_test_server_start("--memory-budget 16MiB --client-timeout-ms 60000");
    const char *body = sy_test_program_body("lox", "", "");
    assert_problem(sy_test_request(server, "POST", "/v1/run", sy_test_format("%3940000s", body)),
                   503, "memory");
    int holder =
        hold_budget(server, sy_test_format("%3920000s", body), sy_test_format("%65537s", body));
    assert_ran(sy_test_request(server, "POST", "/v1/run", sy_test_format("%65536s", body)), "ok",
               "");
    sy_test_send(holder, " ");
    assert_ran(sy_test_finish_run(holder), "ok", "");
    sy_test_server_stop(server);
}

static sy_test_server *start_with_few_descriptors(void) {
    return sy_test_server_start_line(sy_test_format(
        "ulimit -n 100; exec '%s' --listen 127.0.0.1:0 --data-dir \"$FOLDER\" --workers 2",
        sy_test_server_program()));
}

static void test_running_out_of_descriptors_gives_503_and_passes(void **state) {
    (void)state;
    enum { COUNT = 150 };
    sy_test_server *server = start_with_few_descriptors();
    int connections[COUNT];
    for (int index = 0; index < COUNT; index++) {
        connections[index] = sy_test_connect(server);
        sy_test_send(connections[index], "POST /v1/run HTTP/1.1\r\nContent-Length: 100\r\n\r\n");
    }
    int admitted = 0;
    for (int index = COUNT - 1; index >= 0; index--) {
        sy_test_try_send(connections[index],
                         sy_bytes_of(sy_test_format("%100s", sy_test_program_body("lox", "", ""))));
    }
    for (int index = 0; index < COUNT; index++) {
        sy_test_reply reply = sy_test_finish_run(connections[index]);
        assert_true(reply.status == 200 || reply.status == 503);
        admitted += reply.status == 200;
    }
    assert_in_range(admitted, 10, COUNT - 1);
    assert_serving(server);
    sy_test_server_stop(server);
}

static void test_idle_connections_make_way_for_new_ones(void **state) {
    (void)state;
    sy_test_server *server = start_with_few_descriptors();
    int connections[100];
    size_t count = 0;
    do {
        assert_true(count < SY_COUNT_OF(connections));
        connections[count] = sy_test_connect(server);
        sy_test_send_request(connections[count], "GET", "/healthz", NULL);
    } while (sy_test_receive(connections[count++]).status == 200 &&
             !sy_test_has_input(connections[0]));
    close(connections[--count]);
    sy_test_sleep_ms(1100);
    assert_serving(server);
    sy_test_expect_end(connections[0]);
    assert_false(sy_test_has_input(connections[count / 2]));
    for (size_t index = 1; index < count; index++) {
        close(connections[index]);
    }
    sy_test_server_stop(server);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_slow_senders_meet_a_deadline),
        cmocka_unit_test(test_a_steady_upload_may_outlast_the_timeout),
        cmocka_unit_test(test_a_client_that_never_reads_is_dropped),
        cmocka_unit_test(test_leaving_at_any_stage_frees_the_worker),
        cmocka_unit_test(test_a_half_closed_run_is_cancelled_after_its_grace),
        cmocka_unit_test(test_a_full_queue_says_when_to_retry),
        cmocka_unit_test(test_uploads_and_replies_share_the_memory_budget),
        cmocka_unit_test(test_large_uploads_leave_room_for_small_requests),
        cmocka_unit_test(test_running_out_of_descriptors_gives_503_and_passes),
        cmocka_unit_test(test_idle_connections_make_way_for_new_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
