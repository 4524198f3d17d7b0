/* Any bytes on a connection to the HTTP layer, once whole and once in pieces. Its handlers must see
 * the same requests both times, and it must hold nothing afterwards. */
#include "server/http/server.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/http.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

static uv_loop_t loop;
static sy_http_server http;
static sy_budget budget = {.limit = 64 << 20};
static sy_test_server place = {.folder = "/tmp/stackyard-fuzz-XXXXXX"};
static sy_buffer *seen;
static sy_exchange *postponed;

static void note(sy_exchange *exchange) {
    sy_buffer_format(seen, "\n%s %s %d %d ", exchange->method, exchange->route->pattern,
                     sy_http_prefers(exchange, "accept", "text/event-stream", "application/json"),
                     exchange->peer->ss_family);
    sy_http_path_parameter(exchange, "id", seen);
    sy_http_query_parameter(exchange, "wait", seen);
    sy_bytes token = sy_http_header(exchange, "authorization");
    sy_buffer_append(seen, token.bytes, token.length);
    sy_buffer_append(seen, exchange->body.bytes, exchange->body.length);
    sy_buffer_append_string(&exchange->reply, "noted");
}

static void answer_now(sy_exchange *exchange) {
    note(exchange);
    sy_http_respond(exchange, 200, "text/plain");
}

static void answer_later(sy_exchange *exchange) {
    note(exchange);
    postponed = exchange;
}

static void remove_socket(void) {
    unlink(place.address + strlen("unix:"));
    rmdir(place.folder);
}

static void start_server(void) {
    static const sy_route routes[] = {{"GET", "/healthz", answer_now, SY_ANYONE},
                                      {"GET", "/v1/jobs/{id}", answer_later, SY_ANYONE},
                                      {"POST", "/v1/run", answer_later, SY_ANYONE},
                                      {0}};
    sy_http_settings settings = {.routes = routes,
                                 .budget = &budget,
                                 .maximum_body_bytes = 200,
                                 .maximum_connections = 100,
                                 .client_timeout_ms = 600000,
                                 .idle_timeout_ms = 600000,
                                 .allowed_origins = "https://example.org",
                                 .trusted_proxies = "unix,10.0.0.0/9"};
    signal(SIGPIPE, SIG_IGN);
    assert_non_null(mkdtemp(place.folder));
    snprintf(place.address, sizeof place.address, "unix:%s/socket", place.folder);
    atexit(remove_socket);
    uv_loop_init(&loop);
    assert_true(sy_http_server_open(&http, &loop, &settings, place.address));
    assert_true(sy_http_server_listen(&http));
}

static void turn(int connection) {
    uv_run(&loop, UV_RUN_NOWAIT);
    while (postponed != NULL) {
        sy_exchange *exchange = postponed;
        postponed = NULL;
        sy_http_stream_begin(exchange, 200, "text/plain");
        sy_http_stream_flush(exchange);
        sy_http_stream_end(exchange);
    }
    static char replies[64 << 10];
    recv(connection, replies, sizeof replies, MSG_DONTWAIT);
}

static sy_buffer converse(sy_bytes input, size_t piece_length) {
    sy_buffer requests = {0};
    seen = &requests;
    int connection = sy_test_connect(&place);
    turn(connection);
    while (input.length > 0) {
        size_t length = MIN(piece_length, input.length);
        sy_test_try_send(connection, (sy_bytes){input.bytes, length});
        input = sy_bytes_after(input, length);
        turn(connection);
    }
    shutdown(connection, SHUT_WR);
    while (!sy_link_is_alone(&http.connections)) {
        turn(connection);
    }
    close(connection);
    assert_int_equal(budget.used, 0);
    assert_true(http.shares.tree == NULL && http.shares.open_count == 0);
    seen = NULL;
    return requests;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    if (http.loop == NULL) {
        start_server();
    }
    sy_bytes input = {(const char *)bytes, length};
    sy_buffer whole = converse(input, length);
    sy_buffer pieces = converse(input, 1 + length / (2 + length % 13));
    if (!sy_bytes_same(sy_buffer_bytes(&whole), sy_buffer_bytes(&pieces))) {
        fail_msg("whole:%s\nin pieces:%s", sy_buffer_string(&whole), sy_buffer_string(&pieces));
    }
    sy_buffer_free(&whole);
    sy_buffer_free(&pieces);
    return 0;
}
