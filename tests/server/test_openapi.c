/* Every sy_test_request is held to openapi.yaml. These tests check the document's other side. */
#include "server/api/api.h"
#include "tests/support/expect.h"
#include "tests/support/openapi.h"

#include <ctype.h>

static json_t *at(const char *path) {
    return sy_test_json_at(sy_openapi_document(), path, ' ');
}

static void test_the_document_has_every_route_and_status(void **state) {
    (void)state;
    for (const sy_route *route = sy_api_routes; route->pattern != NULL; route++) {
        char method[16] = "";
        for (size_t index = 0; route->method[index] != '\0'; index++) {
            method[index] = (char)tolower(route->method[index]);
        }
        if (at(sy_test_format("paths %s %s", route->pattern, method)) == NULL) {
            fail_msg("%s %s is not in openapi.yaml", route->method, route->pattern);
        }
    }
    assert_string_equal(json_string_value(at("info version")), SY_VERSION);
    assert_int_equal(json_array_size(at("components schemas Status enum")), SY_STATUS_COUNT);
    for (sy_status status = 0; status < SY_STATUS_COUNT; status++) {
        json_t *name = json_array_get(at("components schemas Status enum"), status);
        assert_string_equal(json_string_value(name), sy_status_name(status));
    }
}

static bool is_routed(const char *method, const char *pattern) {
    const sy_route *route = sy_api_routes;
    while (route->pattern != NULL &&
           (strcasecmp(route->method, method) != 0 || strcmp(route->pattern, pattern) != 0)) {
        route++;
    }
    return route->pattern != NULL;
}

static void test_the_document_has_no_other_route(void **state) {
    (void)state;
    const char *pattern = NULL;
    json_t *item = NULL;
    json_object_foreach(at("paths"), pattern, item) {
        const char *method = NULL;
        json_t *operation = NULL;
        json_object_foreach(item, method, operation) {
            if (strcmp(method, "parameters") != 0 && !is_routed(method, pattern)) {
                fail_msg("%s %s is in openapi.yaml, and is no route", method, pattern);
            }
        }
    }
}

static void test_the_server_serves_this_document(void **state) {
    assert_string_equal(sy_test_request(*state, "GET", "/openapi.yaml", NULL).body,
                        sy_shell("cat openapi.yaml").out);
    assert_int_equal(sy_test_request(*state, "GET", "/readyz", NULL).status, 200);
    sy_test_reply info = sy_test_request(*state, "GET", "/v1/info", NULL);
    assert_int_equal(sy_test_number(info, "limits.default.instructions"), 1000000000);
    assert_int_equal(sy_test_number(info, "limits.ceiling.instructions"), 20000000000);
    assert_int_equal(sy_test_number(info, "limits.ceiling.heap_bytes"), 512 << 20);
}

static void test_the_documents_examples_fit_and_work(void **state) {
    static const char *const paths[] = {"/v1/run", "/v1/compile", "/v1/judge"};
    static const char *const outcomes[][2] = {
        {"status", "ok"}, {"status", "ok"}, {"verdict", "wrong_answer"}};
    for (size_t index = 0; index < SY_COUNT_OF(paths); index++) {
        json_t *media =
            at(sy_test_format("paths %s post requestBody content application/json", paths[index]));
        json_t *example = json_object_get(media, "example");
        assert_null(sy_openapi_value_fault(json_object_get(media, "schema"), example));
        char body[1024] = "";
        json_dumpb(example, body, sizeof body - 1, 0);
        sy_test_reply reply = sy_test_request(*state, "POST", paths[index], body);
        assert_string_equal(sy_test_text(reply, outcomes[index][0]), outcomes[index][1]);
    }
}

static void test_the_manuals_examples_work(void **state) {
    const sy_test_server *server = *state;
    sy_outcome outcome = sy_shell(
        sy_test_format("sed -n '/^```sh/,/^```$/{/^```/d; s|http://127.0.0.1:8080|%s|; p}' "
                       "docs/integrator/http.md | no_proxy='*' sh -e",
                       server->address));
    assert_int_equal(outcome.exit_code, 0);
    assert_contains(outcome.out, "{\"status\":\"ok\",\"stdout\":\"42\\n\"");
    assert_contains(outcome.out, "\"source_lines\":[");
    assert_contains(outcome.out, "`limits.instructions` is over the ceiling of 2000000000.");
}

static void test_the_checker_finds_faults(void **state) {
    sy_test_reply reply = sy_test_post_run(*state, "lox", "-nil;", "");
    json_t *error = sy_test_json(reply, "errors.0");
    json_object_set_new(error, "line", json_string("1"));
    assert_string_equal(sy_openapi_reply_fault("POST", "/v1/run", reply),
                        "errors 0 line breaks \"type\"");
    json_object_set_new(error, "line", json_integer(-1));
    assert_contains(sy_openapi_reply_fault("POST", "/v1/run", reply), "minimum");
    json_object_del(error, "line");
    assert_contains(sy_openapi_reply_fault("POST", "/v1/run", reply), "required");
    json_array_clear(sy_test_json(reply, "errors"));
    json_object_set_new(reply.json, "extra", json_true());
    assert_contains(sy_openapi_reply_fault("POST", "/v1/run", reply), "extra is not in the schema");
    assert_contains(sy_openapi_reply_fault("PUT", "/v1/run", reply), "no such operation");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_document_has_every_route_and_status),
        cmocka_unit_test(test_the_document_has_no_other_route),
        cmocka_unit_test(test_the_server_serves_this_document),
        cmocka_unit_test(test_the_documents_examples_fit_and_work),
        cmocka_unit_test(test_the_manuals_examples_work),
        cmocka_unit_test(test_the_checker_finds_faults),
    };
    return cmocka_run_group_tests(tests, sy_test_server_set_up, sy_test_server_tear_down);
}
