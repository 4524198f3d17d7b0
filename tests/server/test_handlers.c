/* What the HTTP layer offers a handler, through a server of this test's own routes. */
#include "server/http/server.h"
#include "tests/support/http.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { FLOOD_PIECES = 200, PIECE_BYTES = 100000 };

static uv_loop_t loop;
static uv_thread_t thread;
static uv_async_t stop;
static sy_http_server http;
static sy_budget budget = {.limit = 64 << 20};
static _Atomic size_t most_unsent;
static _Atomic enum { AHEAD, REACHED, OPEN } gate;

static void echo(sy_exchange *exchange) {
    sy_buffer *out = &exchange->reply;
    sy_http_path_parameter(exchange, "second", out);
    sy_buffer_append_string(out, "|");
    sy_http_path_parameter(exchange, "first", out);
    sy_buffer_append_string(out, "|");
    if (!sy_http_query_parameter(exchange, "wait", out)) {
        sy_buffer_append_string(out, "none");
    }
    sy_http_respond(exchange, 200, "text/plain");
}

static void add_header(sy_exchange *exchange) {
    sy_buffer value = {0};
    sy_http_query_parameter(exchange, "value", &value);
    sy_http_add_header(exchange, "Echo", sy_buffer_string(&value));
    sy_buffer_free(&value);
    sy_http_respond(exchange, 204, NULL);
}

static void send_while_there_is_room(sy_exchange *exchange) {
    static size_t sent;
    while (sent < FLOOD_PIECES && sy_http_unsent_bytes(exchange) == 0) {
        sy_buffer_format(&exchange->reply, "%*zu", PIECE_BYTES, ++sent);
        sy_http_stream_flush(exchange);
        if (sy_http_unsent_bytes(exchange) > most_unsent) {
            most_unsent = sy_http_unsent_bytes(exchange);
        }
    }
    if (sent == FLOOD_PIECES) {
        sent = 0;
        sy_buffer_append_string(&exchange->reply, " end");
        sy_http_stream_end(exchange);
    }
}

static void flood(sy_exchange *exchange) {
    exchange->on_drained = send_while_there_is_room;
    sy_http_stream_begin(exchange, 200, "text/plain");
    send_while_there_is_room(exchange);
}

static void count(sy_exchange *exchange) {
    static unsigned counted;
    sy_buffer_append_decimal(&exchange->reply, ++counted);
    sy_http_respond(exchange, 200, "text/plain");
}

/* Holds the whole loop, so that what is sent meanwhile is all there for its next turn. */
static void wait_at_gate(sy_exchange *exchange) {
    gate = REACHED;
    while (gate != OPEN) {
        sy_test_sleep_ms(1);
    }
    sy_http_respond(exchange, 204, NULL);
}

static void on_stop(uv_async_t *handle) {
    sy_http_server_close(&http);
    uv_close((uv_handle_t *)handle, NULL);
}

static void run_loop(void *unused) {
    (void)unused;
    uv_run(&loop, UV_RUN_DEFAULT);
}

static int set_up(void **state) {
    static const sy_route routes[] = {{"GET", "/a/{first}/b/{second}", echo, SY_ANYONE},
                                      {"GET", "/header", add_header, SY_ANYONE},
                                      {"GET", "/flood", flood, SY_ANYONE},
                                      {"GET", "/count", count, SY_ANYONE},
                                      {"GET", "/gate", wait_at_gate, SY_ANYONE},
                                      {0}};
    static sy_test_server server;
    signal(SIGPIPE, SIG_IGN);
    sy_http_settings settings = {.routes = routes,
                                 .budget = &budget,
                                 .maximum_body_bytes = 100,
                                 .maximum_connections = 100,
                                 .client_timeout_ms = 60000,
                                 .idle_timeout_ms = 60000};
    uv_loop_init(&loop);
    uv_async_init(&loop, &stop, on_stop);
    assert_true(sy_http_server_open(&http, &loop, &settings, "127.0.0.1:0"));
    assert_true(sy_http_server_listen(&http));
    sy_buffer address = {0};
    sy_listener_describe(&http.listener, &address);
    snprintf(server.address, sizeof server.address, "%s", sy_buffer_string(&address));
    sy_buffer_free(&address);
    *state = &server;
    return uv_thread_create(&thread, run_loop, NULL);
}

static int tear_down(void **state) {
    (void)state;
    uv_async_send(&stop);
    uv_thread_join(&thread);
    sy_http_server_free(&http);
    assert_int_equal(budget.used, 0);
    return uv_loop_close(&loop);
}

static sy_test_reply get(const sy_test_server *server, const char *target) {
    int connection = sy_test_connect(server);
    sy_test_send_request(connection, "GET", target, NULL);
    sy_test_reply reply = sy_test_receive(connection);
    close(connection);
    return reply;
}

static void test_parameters_are_decoded(void **state) {
    assert_string_equal(get(*state, "/a/x%2Fy+z/b/2").body, "2|x/y+z|none");
    assert_string_equal(get(*state, "/a/1/b/%zz%4?await=1&&wait=a+b%21&wait=2").body,
                        "%zz%4|1|a b!");
    assert_string_equal(get(*state, "/a/1/b/2?wait").body, "2|1|");
    static const char *const misses[] = {"/a//b/2", "/a/1/b/", "/a/1/b/2/", "/a/1/2/b/3", "/"};
    for (size_t index = 0; index < sizeof misses / sizeof *misses; index++) {
        assert_int_equal(get(*state, misses[index]).status, 404);
    }
}

static void test_a_header_cannot_be_split(void **state) {
    sy_test_reply reply = get(*state, "/header?value=fine");
    assert_int_equal(reply.status, 204);
    assert_string_equal(sy_test_header(reply, "Echo"), "fine");
    assert_string_equal(sy_test_header(reply, "Content-Length"), "");
    reply = get(*state, "/header?value=a%0D%0AOther:%20b");
    assert_int_equal(reply.status, 503);
    assert_string_equal(sy_test_header(reply, "Other"), "");
}

static void test_a_stream_follows_its_readers_pace(void **state) {
    int connection = sy_test_connect(*state);
    sy_test_send(
        connection,
        "GET /flood HTTP/1.1\r\nHost: test\r\n\r\nHEAD /flood HTTP/1.1\r\nHost: test\r\n\r\n"
        "GET /flood HTTP/1.0\r\n\r\n");
    assert_eventually(most_unsent > 0);
    for (int is_old = 0; is_old < 2; is_old++) {
        sy_test_reply reply = sy_test_receive(connection);
        assert_string_equal(sy_test_header(reply, "Transfer-Encoding"), is_old ? "" : "chunked");
        assert_int_equal(reply.body_length, FLOOD_PIECES * PIECE_BYTES + 4);
        assert_string_equal(reply.body + reply.body_length - 8, " 200 end");
        if (!is_old) {
            assert_int_equal(sy_test_receive_head(connection).status, 200);
        }
    }
    assert_in_range(most_unsent, 1, PIECE_BYTES + 100);
    sy_test_expect_end(connection);
}

static void test_a_long_pipeline_lets_other_connections_in(void **state) {
    enum { COUNT = 500 };
    int connections[] = {sy_test_connect(*state), sy_test_connect(*state), sy_test_connect(*state)};
    sy_test_send_request(connections[2], "GET", "/gate", NULL);
    assert_eventually(gate == REACHED);
    for (int index = 0; index <= COUNT; index++) {
        sy_test_send_request(connections[index == COUNT], "GET", "/count", NULL);
    }
    gate = OPEN;
    assert_in_range(strtoul(sy_test_receive(connections[1]).body, NULL, 10), 1, COUNT / 10);
    for (size_t index = 0; index < 3; index++) {
        close(connections[index]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_parameters_are_decoded),
        cmocka_unit_test(test_a_header_cannot_be_split),
        cmocka_unit_test(test_a_stream_follows_its_readers_pace),
        cmocka_unit_test(test_a_long_pipeline_lets_other_connections_in),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
