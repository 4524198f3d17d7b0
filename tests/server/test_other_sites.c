/* --allow-origin and --trusted-proxy. The addresses here are only ever text in a header. */
#include "tests/support/expect.h"
#include "tests/support/watching.h"

#include <unistd.h>

#define PREFLIGHT \
    "OPTIONS /v1/run HTTP/1.1\r\nHost: test\r\nAccess-Control-Request-Method: POST\r\n"
#define ALLOWED "Access-Control-Allow-Origin"

static sy_test_reply ask(const sy_test_server *server, const char *head, const char *header,
                         const char *body) {
    int connection = sy_test_connect(server);
    sy_test_send(connection, sy_test_format("%s%s\r\nContent-Length: %zu\r\n\r\n%s", head, header,
                                            strlen(body), body));
    sy_test_reply reply = sy_test_receive(connection);
    close(connection);
    return reply;
}

static void test_named_origins_may_read_every_kind_of_reply(void **state) {
    (void)state;
    static const struct {
        const char *head;
        const char *body;
        int status;
    } cases[] = {
        {PREFLIGHT, "", 204},
        {"POST /v1/run HTTP/1.1\r\nHost: test\r\n", "{", 400},
        {"GET /nowhere HTTP/1.1\r\nHost: test\r\n", "", 404},
        {"OPTIONS /v1/run HTTP/1.1\r\nHost: test\r\n", "", 405},
        {"POST /v1/run HTTP/1.1\r\nHost: test\r\n", "{\"language\": \"lox\", \"source\": \"\"}",
         200},
        {"POST /v1/run HTTP/1.1\r\nHost: test\r\nAccept: text/event-stream\r\n",
         "{\"language\": \"lox\", \"source\": \"\"}", 200},
    };
    static const char *const origins[] = {"https://a.example", "http://b.example:81", "http://c"};
    sy_test_server *server = sy_test_server_start(
        "--allow-origin 'HTTPS://A.example:443/, http://b.example:81' --allow-origin http://c");
    for (size_t index = 0; index < SY_COUNT_OF(cases); index++) {
        const char *origin = origins[index % SY_COUNT_OF(origins)];
        sy_test_reply reply =
            ask(server, cases[index].head, sy_test_format("Origin: %s", origin), cases[index].body);
        assert_int_equal(reply.status, cases[index].status);
        assert_string_equal(sy_test_header(reply, ALLOWED), origin);
        assert_string_equal(sy_test_header(reply, "Vary"), "Origin");
    }
    assert_contains(sy_test_header(ask(server, PREFLIGHT, "Origin: http://c", ""),
                                   "Access-Control-Allow-Headers"),
                    "Authorization");
    static const char *const others[] = {"http://a.example", "https://a.example.org", "null", ""};
    for (size_t index = 0; index < SY_COUNT_OF(others); index++) {
        sy_test_reply reply =
            ask(server, PREFLIGHT, sy_test_format("Origin: %s", others[index]), "");
        assert_problem(reply, 403, "--allow-origin");
        assert_string_equal(sy_test_header(reply, ALLOWED), "");
    }
    sy_test_server_stop(server);
}

static void test_no_origin_is_allowed_by_default_and_all_by_a_star(void **state) {
    assert_string_equal(sy_test_header(ask(*state, "GET /v1/info HTTP/1.1\r\nHost: test\r\n",
                                           "Origin: http://c", ""),
                                       ALLOWED),
                        "");
    assert_int_equal(ask(*state, PREFLIGHT, "Origin: http://c", "").status, 403);
    sy_test_server *server = sy_test_server_start("--allow-origin '*'");
    assert_string_equal(sy_test_header(ask(server, PREFLIGHT, "Origin: null", ""), ALLOWED), "*");
    sy_test_server_stop(server);
}

static void assert_caller(const sy_test_server *server, const char *forwarded, const char *caller) {
    sy_test_reply reply = ask(server, "GET /v1/info HTTP/1.1\r\nHost: test\r\n",
                              sy_test_format("X-Forwarded-For: %s", forwarded), "");
    assert_string_equal(sy_test_text(sy_test_logged(server, reply), "address"), caller);
}

static void test_only_a_trusted_proxy_is_believed(void **state) {
    assert_caller(*state, "192.0.2.1", "127.0.0.1");
    sy_test_server *server = sy_test_server_start("--trusted-proxy 127.0.0.1,198.51.100.0/25");
    assert_caller(server, "192.0.2.1", "192.0.2.1");
    assert_caller(server, "192.0.2.9, 192.0.2.1:5000, 198.51.100.127", "192.0.2.1");
    assert_caller(server, "192.0.2.1, 198.51.100.128", "198.51.100.128");
    assert_caller(server, "192.0.2.9\r\nx-forwarded-for: [2001:db8::1]:80", "2001:db8::1");
    assert_caller(server, "198.51.100.1", "198.51.100.1");
    assert_caller(server, "192.0.2.9, unknown", "127.0.0.1");
    assert_caller(server, "", "127.0.0.1");
    sy_test_server_stop(server);
    server = sy_test_server_start("--listen unix:$FOLDER/socket --trusted-proxy unix");
    assert_caller(server, "192.0.2.1", "192.0.2.1");
    assert_caller(server, "", "unix");
    sy_test_server_stop(server);
}

static void test_wrong_values_are_explained(void **state) {
    static const char *const cases[][2] = {
        {"--allow-origin", "example.org"},   {"--allow-origin", "https://a.example/page"},
        {"--allow-origin", "https://*.org"}, {"--trusted-proxy", "proxy"},
        {"--trusted-proxy", "10.0.0.0/33"},  {"--trusted-proxy", "10.0.0.0/"},
    };
    const sy_test_server *server = *state;
    for (size_t index = 0; index < SY_COUNT_OF(cases); index++) {
        assert_refused(sy_test_format("'%s' --listen 127.0.0.1:0 --data-dir %s/other %s '%s'",
                                      sy_test_server_program(), server->folder, cases[index][0],
                                      cases[index][1]),
                       1, cases[index][1]);
    }
}

static void test_sixty_four_networks_may_be_trusted(void **state) {
    const sy_test_server *server = *state;
    sy_test_server_stop(sy_test_server_start("--trusted-proxy $(seq -s , -f 127.0.0.%g 64)"));
    assert_refused(sy_test_format("'%s' --listen 127.0.0.1:0 --data-dir %s/other --trusted-proxy "
                                  "$(seq -s , -f 127.0.0.%%g 65)",
                                  sy_test_server_program(), server->folder),
                   1, "at most 64");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_named_origins_may_read_every_kind_of_reply),
        cmocka_unit_test(test_no_origin_is_allowed_by_default_and_all_by_a_star),
        cmocka_unit_test(test_only_a_trusted_proxy_is_believed),
        cmocka_unit_test(test_wrong_values_are_explained),
        cmocka_unit_test(test_sixty_four_networks_may_be_trusted),
    };
    return cmocka_run_group_tests(tests, sy_test_server_set_up, sy_test_server_tear_down);
}
