/* HTTP itself, byte by byte, against one real server. */
#include "server/http/server.h"
#include "tests/support/expect.h"
#include "tests/support/http.h"

#include <stdlib.h>
#include <unistd.h>

#define BODY "{\"language\":\"lox\",\"source\":\"print 1;\"}" /* 38 bytes */
#define POST "POST /v1/run HTTP/1.1\r\nHost: test\r\n"
#define SIZED_POST POST "Content-Length: 38\r\n\r\n" BODY
#define HEALTH "GET /healthz HTTP/1.1\r\nHost: test\r\n"

static int connect_and_send(const sy_test_server *server, const char *text) {
    int connection = sy_test_connect(server);
    sy_test_send(connection, text);
    return connection;
}

static void test_pipelined_replies_keep_their_order(void **state) {
    const char *slow =
        sy_test_program_body("lox", "for (var i = 0; i < 5000000; i = i + 1) {} print 0;", "");
    int connection = connect_and_send(
        *state, sy_test_format(POST "Content-Length: %zu\r\n\r\n%s" SIZED_POST "\r\n" HEALTH "\r\n",
                               strlen(slow), slow));
    assert_ran(sy_test_receive(connection), "ok", "0\n");
    assert_ran(sy_test_receive(connection), "ok", "1\n");
    assert_string_equal(sy_test_receive(connection).body, "{\"status\":\"ok\"}\n");
    close(connection);
}

static void test_a_pipeline_longer_than_the_backlog_is_all_answered(void **state) {
    enum { COUNT = 120 };
    sy_buffer requests = {0};
    for (int index = 0; index < COUNT; index++) {
        const char *body = sy_test_program_body("lox", sy_test_format("print %1500d;", index), "");
        sy_buffer_format(&requests, POST "Content-Length: %zu\r\n\r\n%s", strlen(body), body);
    }
    int connection = connect_and_send(*state, sy_buffer_string(&requests));
    shutdown(connection, SHUT_WR);
    for (int index = 0; index < COUNT; index++) {
        assert_ran(sy_test_receive(connection), "ok", sy_test_format("%d\n", index));
    }
    sy_test_expect_end(connection);
    sy_buffer_free(&requests);
}

static void test_requests_that_are_answered_at_once_may_fill_the_backlog_too(void **state) {
    enum { COUNT = 500 };
    sy_buffer requests = {0};
    for (int index = 0; index < COUNT; index++) {
        sy_buffer_format(&requests, "GET /%d. HTTP/1.1\r\nHost: %0150d\r\n\r\n", index, 0);
    }
    int connection = connect_and_send(*state, sy_buffer_string(&requests));
    shutdown(connection, SHUT_WR);
    for (int index = 0; index < COUNT; index++) {
        assert_problem(sy_test_receive(connection), 404, sy_test_format("/%d.", index));
    }
    sy_test_expect_end(connection);
    sy_buffer_free(&requests);
}

static void test_a_request_may_be_split_anywhere(void **state) {
    static const char *const requests[] = {
        POST "Empty:\r\nexpect:  100-Continue \r\nContent-Length: 38\r\n\r\n" BODY,
        POST
        "Expect: 100-continue\r\nTransfer-Encoding: chunked\r\n\r\n"
        "1;a=b\r\n{\r\n25\r\n\"language\":\"lox\",\"source\":\"print 1;\"}\r\n0\r\nA: b\r\n\r\n",
    };
    int connection = sy_test_connect(*state);
    for (size_t index = 0; index < SY_COUNT_OF(requests); index++) {
        for (size_t split = 1; split < strlen(requests[index]); split++) {
            assert_true(sy_test_try_send(connection, (sy_bytes){requests[index], split}));
            sy_test_sleep_ms(1);
            sy_test_send(connection, requests[index] + split);
            assert_int_equal(sy_test_receive(connection).status, 100);
            assert_ran(sy_test_receive(connection), "ok", "1\n");
        }
    }
    close(connection);
}

static void test_a_waiting_client_is_told_to_continue_or_refused(void **state) {
    int connection =
        connect_and_send(*state, POST "Expect: 100-continue\r\nContent-Length: 38\r\n\r\n");
    assert_int_equal(sy_test_receive(connection).status, 100);
    sy_test_send(connection, BODY);
    assert_ran(sy_test_receive(connection), "ok", "1\n");
    sy_test_send(connection, POST "Expect: 100-continue\r\nContent-Length: 33554433\r\n\r\n");
    assert_problem(sy_test_receive(connection), 413, "33554432");
    sy_test_expect_end(connection);
}

static void test_head_has_the_headers_of_get_and_no_body(void **state) {
    int connection = connect_and_send(*state, "HEAD /v1/info HTTP/1.1\r\nHost: test\r\n\r\n"
                                              "HEAD /nothing HTTP/1.1\r\nHost: test\r\n\r\n"
                                              "GET /v1/info HTTP/1.1\r\nHost: test\r\n\r\n");
    sy_test_reply head = sy_test_receive_head(connection);
    assert_int_equal(head.status, 200);
    assert_int_equal(sy_test_receive_head(connection).status, 404);
    assert_int_equal(strtoul(sy_test_header(head, "Content-Length"), NULL, 10),
                     sy_test_receive(connection).body_length);
    assert_contains(sy_test_header(head, "Date"), " GMT");
    close(connection);
}

static void test_wrong_paths_and_methods_keep_the_connection(void **state) {
    int connection = sy_test_connect(*state);
    sy_test_send_request(connection, "POST", "/v1/runs", BODY);
    assert_problem(sy_test_receive(connection), 404, "/v1/runs");
    sy_test_send_request(connection, "GET", "/v1/run", NULL);
    sy_test_reply reply = sy_test_receive(connection);
    assert_problem(reply, 405, "POST");
    assert_string_equal(sy_test_header(reply, "Allow"), "POST");
    sy_test_send_request(connection, "DELETE", "/healthz", NULL);
    assert_string_equal(sy_test_header(sy_test_receive(connection), "Allow"), "GET, HEAD");
    sy_test_send_request(connection, "POST", "http://test:80/v1/run?unused=1", BODY);
    assert_ran(sy_test_receive(connection), "ok", "1\n");
    sy_test_send(connection, POST "Connection: Upgrade\r\nUpgrade: h2c\r\nContent-Length: 38\r\n"
                                  "Content-Type: text/plain\r\n\r\n" BODY SIZED_POST);
    assert_ran(sy_test_receive(connection), "ok", "1\n");
    assert_ran(sy_test_receive(connection), "ok", "1\n");
    close(connection);
}

static void test_the_client_chooses_whether_the_connection_stays(void **state) {
    int connection =
        connect_and_send(*state, "GET /healthz HTTP/1.0\r\nConnection: keep-alive\r\n\r\n"
                                 "GET /healthz HTTP/1.0\r\n\r\n");
    assert_string_equal(sy_test_header(sy_test_receive(connection), "Connection"), "keep-alive");
    assert_string_equal(sy_test_header(sy_test_receive(connection), "Connection"), "close");
    sy_test_expect_end(connection);
    connection = connect_and_send(*state, HEALTH "Connection: close\r\n\r\n" HEALTH "\r\n");
    assert_int_equal(sy_test_receive(connection).status, 200);
    sy_test_expect_end(connection);
}

static void test_ambiguous_or_broken_http_is_refused_and_ends_the_connection(void **state) {
    static const struct {
        const char *request;
        int status;
    } cases[] = {
        {"hello\r\n\r\n", 400},
        {"\x16\x03\x01\x02", 400},
        {HEALTH "A: b\rC: d\r\n\r\n", 400},
        {HEALTH "\rX", 400},
        {HEALTH "A: b\r\n c\r\n\r\n", 400},
        {HEALTH "A : b\r\n\r\n", 400},
        {POST "Content-Length: 1\r\nContent-Length: 2\r\n\r\nab", 400},
        {POST "Content-Length: -1\r\n\r\n", 400},
        {POST "Content-Length: 99999999999999999999999\r\n\r\n", 400},
        {POST "Content-Length: 5\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n", 400},
        {POST "Transfer-Encoding: gzip, chunked\r\n\r\n0\r\n\r\n", 400},
        {POST "Transfer-Encoding: chunked\r\n\r\n26\r\n" BODY "xx0\r\n\r\n", 400},
        {POST "Transfer-Encoding: chunked\r\n\r\nzz\r\n", 400},
        {POST "Transfer-Encoding: chunked\r\nTransfer-Encoding: gzip\r\n\r\n0\r\n\r\n", 400},
        {"GET /healthz HTTP/1.0\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n", 400},
        {POST "Transfer-Encoding: chunked\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n", 400},
        {POST "Transfer-Encoding:\r\nContent-Length: 38\r\n\r\n" BODY, 400},
        {POST "Transfer-Encoding: chunked\r\nTransfer-Encoding:\r\n\r\n0\r\n\r\n", 400},
        {HEALTH ": b\r\n\r\n", 400},
        {"GET /healthz HTTP/1.1\r\n\r\n", 400},
        {HEALTH "A: b\r\nhost: test\r\n\r\n", 400},
        {"GET /healthz HTTP/1.0\r\nHost:\r\nHost:\r\n\r\n", 400},
        {POST "Expect: a-miracle\r\n\r\n", 417},
        {"GET /healthz HTTP/2.0\r\n\r\n", 505},
    };
    for (size_t index = 0; index < SY_COUNT_OF(cases); index++) {
        int connection = connect_and_send(*state, cases[index].request);
        assert_problem(sy_test_receive(connection), cases[index].status, ".");
        sy_test_expect_end(connection);
    }
}

static void test_the_head_is_at_most_sixteen_kibibytes(void **state) {
    int padding = (int)(SY_MAXIMUM_HEAD_BYTES - strlen(HEALTH "A: \r\n\r\n"));
    int connection = connect_and_send(*state, sy_test_format(HEALTH "A: %0*d\r\n\r\n", padding, 0));
    assert_int_equal(sy_test_receive(connection).status, 200);
    sy_test_send(connection, sy_test_format(HEALTH "A: %0*d\r\n\r\n", padding + 1, 0));
    assert_problem(sy_test_receive(connection), 431, "16384");
    sy_test_expect_end(connection);
    connection = connect_and_send(*state, sy_test_format("GET /%020000d HTTP/1.1\r\n\r\n", 0));
    assert_problem(sy_test_receive(connection), 414, "16384");
    sy_test_expect_end(connection);
}

static void test_a_half_close_gets_its_reply_unless_the_body_is_cut(void **state) {
    int connection = connect_and_send(*state, SIZED_POST);
    shutdown(connection, SHUT_WR);
    assert_ran(sy_test_receive(connection), "ok", "1\n");
    sy_test_expect_end(connection);
    connection = connect_and_send(*state, POST "Content-Length: 39\r\n\r\n" BODY);
    shutdown(connection, SHUT_WR);
    sy_test_expect_end(connection);
}

/* Sends up to that many mebibytes of spaces, and returns how many were taken. */
static size_t send_spaces(int connection, size_t mebibytes, bool chunked) {
    sy_bytes piece =
        sy_bytes_of(sy_test_format(chunked ? "100000\r\n%*s\r\n" : "%*s", 1 << 20, ""));
    size_t sent = 0;
    while (sent < mebibytes && sy_test_try_send(connection, piece)) {
        sent++;
    }
    return sent;
}

static void test_a_body_at_the_limit_is_read(void **state) {
    int connection = connect_and_send(*state, POST "Content-Length: 33554432\r\n\r\n");
    assert_int_equal(send_spaces(connection, 31, false), 31);
    sy_test_send(connection, sy_test_format("%*s", 1 << 20, BODY));
    assert_ran(sy_test_receive(connection), "ok", "1\n");
    close(connection);
}

static void test_a_client_that_overshoots_can_still_read_the_refusal(void **state) {
    for (int chunked = 0; chunked < 2; chunked++) {
        int connection =
            connect_and_send(*state, chunked ? POST "Transfer-Encoding: chunked\r\n\r\n"
                                             : POST "Content-Length: 999999999\r\n\r\n");
        assert_int_equal(send_spaces(connection, 34, chunked), 34);
        assert_problem(sy_test_receive(connection), 413, "body");
        assert_in_range(send_spaces(connection, 300, chunked), 0, 200);
        close(connection);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_pipelined_replies_keep_their_order),
        cmocka_unit_test(test_a_pipeline_longer_than_the_backlog_is_all_answered),
        cmocka_unit_test(test_requests_that_are_answered_at_once_may_fill_the_backlog_too),
        cmocka_unit_test(test_a_request_may_be_split_anywhere),
        cmocka_unit_test(test_a_waiting_client_is_told_to_continue_or_refused),
        cmocka_unit_test(test_head_has_the_headers_of_get_and_no_body),
        cmocka_unit_test(test_wrong_paths_and_methods_keep_the_connection),
        cmocka_unit_test(test_the_client_chooses_whether_the_connection_stays),
        cmocka_unit_test(test_ambiguous_or_broken_http_is_refused_and_ends_the_connection),
        cmocka_unit_test(test_the_head_is_at_most_sixteen_kibibytes),
        cmocka_unit_test(test_a_half_close_gets_its_reply_unless_the_body_is_cut),
        cmocka_unit_test(test_a_body_at_the_limit_is_read),
        cmocka_unit_test(test_a_client_that_overshoots_can_still_read_the_refusal),
    };
    return cmocka_run_group_tests(tests, sy_test_server_set_up, sy_test_server_tear_down);
}
