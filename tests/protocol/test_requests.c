#include "protocol/run/request.h"
#include "server/pool/time_limit.h"
#include "tests/support/expect.h"
#include "tests/support/shell.h"

static const sy_ceilings ceilings = {.chosen = {2000, 3000, 4000, 5000, 6000}};

#define LOX "\"language\": \"lox\", \"source\": \"\""

/* The refusal's detail, or "". The request is valid until the next call. */
static const char *read_request(sy_bytes text, sy_run_request *request) {
    static sy_fields body;
    static sy_refusal refusal;
    json_decref(body.object);
    *request = (sy_run_request){0};
    bool read = sy_fields_parse(&body, text, SY_MAXIMUM_JSON_VALUES, &refusal) &&
                sy_run_request_read(&body, &ceilings, request);
    return read ? "" : sy_test_format("%d %s", refusal.status, refusal.detail);
}

static void test_each_refusal_names_its_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"", "400 The body is empty"},
        {"{\"language\":\n lox}", "(line 2, column 4)"},
        {"{" LOX "} x", "not valid JSON"},
        {"{\"source\": \"\xFF\"}", "not valid JSON"},
        {"\xFF\xFE{", "400 The body is UTF-16"},
        {"[]", "must be a JSON object"},
        {"{" LOX ", \"source\": \"x\"}", "duplicate object key near '\"source\"'"},
        {"{\"source\": \"\"}", "`language` is required"},
        {"{\"language\": \"lox\"}", "`source` is required"},
        {"{\"language\": \"cobol\", \"source\": \"\"}", "must be one of assembly, lox, bytecode"},
        {"{\"language\": \"lox\\u0000\", \"source\": \"\"}", "`language` must be one of"},
        {"{\"language\": 1, \"source\": \"\"}", "`language` must be one of"},
        {"{\"language\": \"lox\", \"source\": 1}", "`source` must be a string"},
        {"{\"language\": \"bytecode\", \"source\": \"*\"}", "`source` must be base64"},
        {"{\"language\": \"lox\", \"sorce\": \"\"}", "`sorce` is an unknown field"},
        {"{" LOX ", \"stdin\": \"\", \"stdin_base64\": \"\"}", "cannot be given with `stdin`"},
        {"{" LOX ", \"limits\": 5}", "`limits` must be an object"},
        {"{" LOX ", \"limits\": {\"memory\": 5}}", "`limits.memory` is an unknown field"},
        {"{" LOX ", \"limits\": {\"instructions\": 2001}}", "is over the ceiling of 2000"},
        {"{" LOX ", \"limits\": {\"heap_bytes\": 1e30}}", "`limits.heap_bytes` is over"},
        {"{" LOX ", \"limits\": {\"call_depth\": -1}}", "`limits.call_depth` must be a whole"},
        {"{" LOX ", \"limits\": {\"time_ms\": 1.5}}", "`limits.time_ms` must be a whole"},
        {"{" LOX ", \"limits\": {\"output_bytes\": \"1\"}}", "`limits.output_bytes` must be"},
        {"{" LOX ", \"seed\": -1}", "`seed` must be"},
        {"{" LOX ", \"gc\": {\"young_bytes\": 0}}", "`gc.young_bytes` must be"},
        {"{" LOX ", \"gc\": {\"young_bytes\": 3001}}", "from 1 to 3000"},
        {"{" LOX ", \"gc\": {\"promote_age\": 256}}", "`gc.promote_age` must be"},
        {"{" LOX ", \"gc\": {\"events\": 1}}", "`gc.events` must be true or false"},
        {"{" LOX ", \"gc\": {\"stress\": true}}", "`gc.stress` is an unknown field"},
    };
    for (size_t index = 0; index < SY_COUNT_OF(cases); index++) {
        sy_run_request request;
        assert_contains(read_request(sy_bytes_of(cases[index][0]), &request), cases[index][1]);
    }
}

static void test_defaults_are_lowered_to_the_ceilings(void **state) {
    (void)state;
    sy_run_request request;
    const char *text = "\xEF\xBB\xBF{" LOX ", \"stdin\": null,\r\n"
                       "\"limits\": {\"instructions\": 2e3, \"call_depth\": 0}}\r\n";
    assert_string_equal(read_request(sy_bytes_of(text), &request), "");
    sy_limits expected = {2000, 3000, 0, 5000, 6000};
    assert_memory_equal(&request.settings.limits, &expected, sizeof expected);
}

static void test_a_written_request_reads_back_whatever_its_bytes(void **state) {
    (void)state;
    static const sy_bytes texts[] = {{"a\0\"\n", 4}, {"\xE9\0\xFF", 3}};
    for (size_t index = 0; index < 6; index++) {
        sy_run_request sent = {{.language = (sy_language)(index / 2), .source = texts[index % 2]},
                               {.input = texts[1 - index % 2],
                                .limits = {1, SY_UNLIMITED, 3, 4, 5},
                                .gc = {.young_bytes = 2048, .promote_age = 7, .events = true},
                                .seed = INT64_MAX}};
        sy_buffer text = {0};
        sy_run_request read;
        sy_run_request_write_json(&text, &sent);
        assert_string_equal(read_request(sy_buffer_bytes(&text), &read), "");
        assert_int_equal(read.program.language, sent.program.language);
        assert_int_equal(read.program.source.length, sent.program.source.length);
        assert_memory_equal(read.program.source.bytes, sent.program.source.bytes,
                            sent.program.source.length);
        assert_memory_equal(read.settings.input.bytes, sent.settings.input.bytes,
                            sent.settings.input.length);
        sy_limits expected = {1, 3000, 3, 4, 5};
        assert_memory_equal(&read.settings.limits, &expected, sizeof expected);
        assert_true(read.settings.seed == INT64_MAX && read.settings.gc.events);
        assert_true(read.settings.gc.young_bytes == 2048 && read.settings.gc.promote_age == 7);
        sy_buffer_free(&text);
    }
}

static const char *read_repeated(const char *start, const char *piece, size_t count,
                                 const char *end) {
    sy_buffer text = {0};
    sy_run_request request;
    sy_buffer_append_string(&text, start);
    for (size_t index = 0; index < count; index++) {
        sy_buffer_append_string(&text, piece);
    }
    sy_buffer_append_string(&text, end);
    const char *refusal = read_request(sy_buffer_bytes(&text), &request);
    sy_buffer_free(&text);
    return refusal;
}

static void test_values_are_bounded_before_parsing(void **state) {
    (void)state;
    size_t most = SY_MAXIMUM_JSON_VALUES;
    assert_contains(read_repeated("{\"x\":[", "0,", most - 3, "0]}"), "400 `x` is an unknown");
    assert_contains(read_repeated("{\"x\":[", "0,", most - 2, "0]}"), "413 The body holds more");
    assert_contains(read_repeated("", "[", most - 1, ""), "400 The body is not valid JSON");
    assert_string_equal(read_repeated("{" LOX ",\"stdin\":\"", "\\\",[{\\\\", most, "\"}"), "");
    assert_contains(read_repeated("{\"x\\\\\":[", "\"\\\"\",", most, "0]}"), "413 The body holds");
    assert_contains(read_repeated("{\"", "\\\",", most, ""), "400 The body is not valid JSON");
}

static void test_source_is_at_most_four_mebibytes(void **state) {
    (void)state;
    const char *start = "{\"language\":\"lox\",\"source\":\"";
    assert_string_equal(read_repeated(start, "    ", 1 << 20, "\"}"), "");
    assert_contains(read_repeated(start, "    ", 1 << 20, " \"}"), "413 `source` is 4194305 bytes");
}

static uint64_t allowed_time_ms(const char *members, uint64_t ceiling) {
    sy_ceilings high = {.chosen = {20000000000, 1, 1, 1, ceiling}};
    sy_refusal refusal;
    sy_fields body;
    sy_run_request request;
    sy_bytes text = sy_bytes_of(sy_test_format("{" LOX "%s}", members));
    assert_true(sy_fields_parse(&body, text, SY_MAXIMUM_JSON_VALUES, &refusal));
    assert_true(sy_run_request_read(&body, &high, &request));
    json_decref(body.object);
    return sy_allowed_time_ms(&request.settings, SY_LANGUAGE_LOX, ceiling);
}

static void test_the_default_time_gives_way_to_the_default_count(void **state) {
    (void)state;
    assert_int_equal(allowed_time_ms("", 120000), 120000);
    assert_int_equal(allowed_time_ms("", 20000), 20000);
    assert_int_equal(allowed_time_ms(", \"limits\": {\"time_ms\": 29999}", 120000), 29999);
    assert_int_equal(allowed_time_ms(", \"limits\": {\"instructions\": 1000000001}", 120000),
                     30000);
    assert_int_equal(
        allowed_time_ms(", \"limits\": {\"instructions\": 2e9}, \"profile\": true", 120000),
        120000);
    assert_int_equal(allowed_time_ms(", \"limits\": {\"time_ms\": 5}, \"profile\": true", 120000),
                     5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_refusal_names_its_cause),
        cmocka_unit_test(test_defaults_are_lowered_to_the_ceilings),
        cmocka_unit_test(test_the_default_time_gives_way_to_the_default_count),
        cmocka_unit_test(test_a_written_request_reads_back_whatever_its_bytes),
        cmocka_unit_test(test_values_are_bounded_before_parsing),
        cmocka_unit_test(test_source_is_at_most_four_mebibytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
