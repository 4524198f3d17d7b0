/* --allow-origin, --allow-host and --trusted-proxy. The names and addresses here are only ever
 * text in a header. */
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

typedef struct {
    const char *headers; /* in which @ stands for the server's port */
    int status;
} site_case;

static void assert_runs(const sy_test_server *server, const site_case *cases, size_t count) {
    const char *port = strrchr(server->address, ':') + 1;
    for (const site_case *each = cases; each < cases + count; each++) {
        sy_buffer headers = {0};
        for (const char *letter = each->headers; *letter != '\0'; letter++) {
            sy_buffer_append_string(&headers, *letter == '@' ? port : (char[]){*letter, '\0'});
        }
        sy_test_reply reply = ask(server, "POST /v1/run HTTP/1.1\r\n", sy_buffer_string(&headers),
                                  "{\"language\": \"lox\", \"source\": \"\"}");
        sy_buffer_free(&headers);
        if (reply.status != each->status) {
            fail_msg("%s gave %d: %s", each->headers, reply.status, reply.body);
        }
    }
}

#define OWN "Host: localhost:@\r\n"
#define FORWARDED "X-Forwarded-For: 192.0.2.1\r\n"
#define JSON "Content-Type: application/json\r\n"

static void test_another_sites_page_cannot_run_programs(void **state) {
    static const site_case cases[] = {
        {OWN "Origin: http://localhost:@", 200},
        {OWN "Origin: http://localhost:@\r\nSec-Fetch-Site: same-origin", 200},
        {OWN "Content-Type: text/plain\r\nOrigin: https://other.example", 403},
        {OWN JSON "Origin: https://other.example", 403},
        {OWN "Origin: http://localhost:1", 403},
        {OWN "Origin: http://localhost", 403},
        {OWN "Origin: null", 403},
        {OWN "Origin: http://localhost:1\r\nSec-Fetch-Site: same-site", 403},
        {OWN "Sec-Fetch-Site: cross-site", 403},
    };
    assert_runs(*state, cases, SY_COUNT_OF(cases));
    const char *link = "GET / HTTP/1.1\r\nHost: localhost\r\n";
    assert_int_equal(ask(*state, link, "Sec-Fetch-Site: cross-site", "").status, 200);
    assert_problem(ask(*state, link, "Origin: http://c", ""), 403, "--allow-origin");
}

static void test_a_loopback_server_answers_only_to_its_own_names(void **state) {
    static const site_case cases[] = {
        {"Host: 127.0.0.1:@", 200},
        {"Host: [::1]:@", 200},
        {"Host: LocalHost.:1", 200},
        {"Host: course.localhost:@", 200},
        {"Host: other.example", 403},
        {"Host: other:@", 403},
        {"Host: localhost.example:@", 403},
        {"Host: 127.0.0.1.example:@", 403},
        {FORWARDED "Host: other.example", 403},
        {"Host: other.example:@\r\nOrigin: http://other.example:@\r\nSec-Fetch-Site: same-origin",
         403},
    };
    assert_runs(*state, cases, SY_COUNT_OF(cases));
    assert_problem(ask(*state, "GET /v1/info HTTP/1.1\r\n", "Host: other.example", ""), 403,
                   "--allow-host");
    static const site_case named[] = {{"Host: Course.Example:@", 200}, {"Host: example:@", 403}};
    sy_test_server *server = sy_test_server_start("--allow-host a.example,course.example");
    assert_runs(server, named, SY_COUNT_OF(named));
    sy_test_server_stop(server);
}

static void test_a_proxy_may_keep_forward_or_replace_the_host(void **state) {
    (void)state;
#define KEPT FORWARDED "Host: course.example\r\n"
#define REPLACED FORWARDED "Host: stackyard\r\n"
#define PASSED_ON REPLACED "X-Forwarded-Host: course.example:81\r\n"
    static const site_case cases[] = {
        {KEPT "Origin: https://course.example", 200},
        {KEPT JSON "Origin: http://course.example:81", 200},
        {KEPT JSON "Origin: https://other.example", 403},
        {PASSED_ON "Origin: http://course.example:81", 200},
        {PASSED_ON JSON "Origin: http://other.example:81", 403},
        {REPLACED "Origin: https://course.example\r\nSec-Fetch-Site: same-origin", 200},
        {REPLACED JSON "Origin: http://course.example", 200},
        {REPLACED JSON "Origin: https://other.example\r\nSec-Fetch-Site: cross-site", 403},
        {REPLACED "Content-Type: text/plain\r\nOrigin: http://other.example", 403},
        {"Host: other.example", 403},
        {FORWARDED "Host: other.example:@", 403},
    };
    sy_test_server *server = sy_test_server_start("--trusted-proxy 127.0.0.1");
    assert_runs(server, cases, SY_COUNT_OF(cases));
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
        {"--allow-origin", "example.org"},    {"--allow-origin", "https://a.example/page"},
        {"--allow-origin", "https://*.org"},  {"--trusted-proxy", "proxy"},
        {"--allow-host", "http://a.example"}, {"--allow-host", "a.example:80"},
        {"--trusted-proxy", "10.0.0.0/33"},   {"--trusted-proxy", "10.0.0.0/"},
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
        cmocka_unit_test(test_another_sites_page_cannot_run_programs),
        cmocka_unit_test(test_a_loopback_server_answers_only_to_its_own_names),
        cmocka_unit_test(test_a_proxy_may_keep_forward_or_replace_the_host),
        cmocka_unit_test(test_only_a_trusted_proxy_is_believed),
        cmocka_unit_test(test_wrong_values_are_explained),
        cmocka_unit_test(test_sixty_four_networks_may_be_trusted),
    };
    return cmocka_run_group_tests(tests, sy_test_server_set_up, sy_test_server_tear_down);
}
