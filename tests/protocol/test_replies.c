/* A reply as JSON and as a frame. */
#include "client/net/http.h"
#include "server/worker/frames.h"
#include "tests/support/shell.h"

#include <stdlib.h>

static const char full_reply[] =
    "{\"status\":\"runtime_error\",\"stdout\":\"a\\u0000\xEF\xBF\xBD\",\"stdout_base64\":\"YQDi\","
    "\"stderr\":\"\\\"\\n\",\"exit_code\":70,\"errors\":[{\"message\":\"No.\",\"line\":3,"
    "\"column\":4,\"trace\":[{\"function\":\"f\",\"line\":3,\"column\":4},{\"function\":\"script\","
    "\"line\":9,\"column\":1}],\"trace_omitted\":5}],\"errors_omitted\":6,\"stats\":{"
    "\"instructions\":20000000000,\"cost_model\":2,\"peak_heap_bytes\":3,\"max_call_depth\":4,"
    "\"compile_us\":5,\"run_us\":6,\"queue_us\":7},\"gc\":{\"minor_collections\":11,"
    "\"major_collections\":12,\"allocated_bytes\":13,\"allocated_objects\":14,\"freed_bytes\":15,"
    "\"freed_objects\":16,\"promoted_objects\":17,\"live_bytes\":18,\"total_pause_us\":19,"
    "\"max_pause_us\":20,\"events\":[{\"kind\":\"major\",\"instruction\":21,"
    "\"young_bytes_before\":22,\"old_bytes_before\":23,\"young_bytes_after\":24,"
    "\"old_bytes_after\":25,\"freed_objects\":26,\"promoted_objects\":27,\"pause_us\":28}],"
    "\"events_omitted\":29}}";

static sy_run_reply read_full_reply(void) {
    sy_run_reply reply = {0};
    sy_refusal refusal;
    assert_true(sy_run_reply_read_json(sy_bytes_of(full_reply), &reply, &refusal));
    return reply;
}

static sy_bytes payload_of(const sy_buffer *frames, sy_frame_type type) {
    sy_bytes rest = sy_buffer_bytes(frames);
    sy_frame frame = {0};
    assert_int_equal(sy_frame_take(&rest, SIZE_MAX, &frame), SY_FRAME_TAKEN);
    assert_int_equal(frame.type, type);
    assert_int_equal(rest.length, 0);
    return frame.payload;
}

static void test_a_reply_survives_json_and_a_frame(void **state) {
    (void)state;
    sy_run_reply reply = read_full_reply();
    assert_int_equal(reply.output[SY_STDOUT].length, 3);
    assert_memory_equal(reply.output[SY_STDOUT].bytes, "a\0\xE2", 3);
    sy_buffer frame = {0};
    sy_run_reply_write_frame(&frame, &reply);
    sy_run_reply copy = {.output = {reply.output[0], reply.output[1]}};
    assert_true(sy_run_reply_read_frame(payload_of(&frame, SY_FRAME_RESULT), &copy));
    sy_buffer text = {0};
    sy_run_reply_write_json(&text, &copy);
    assert_string_equal(sy_buffer_string(&text), full_reply);
    sy_result_free(&copy.result);
    sy_run_reply_free(&reply);
    sy_buffer_free(&frame);
    sy_buffer_free(&text);
}

/* A result that is accepted must make JSON which a client accepts. */
static bool is_accepted(sy_bytes payload) {
    sy_run_reply reply = {0};
    sy_run_reply again = {0};
    sy_buffer text = {0};
    sy_refusal refusal;
    bool accepted = sy_run_reply_read_frame(payload, &reply);
    if (accepted) {
        sy_run_reply_write_json(&text, &reply);
        assert_true(sy_run_reply_read_json(sy_buffer_bytes(&text), &again, &refusal));
    }
    sy_run_reply_free(&reply);
    sy_run_reply_free(&again);
    sy_buffer_free(&text);
    return accepted;
}

static void test_a_cut_or_damaged_frame_does_no_harm(void **state) {
    (void)state;
    sy_run_reply reply = read_full_reply();
    sy_buffer frame = {0};
    sy_run_reply_write_frame(&frame, &reply);
    sy_bytes payload = payload_of(&frame, SY_FRAME_RESULT);
    size_t refused = 0;
    for (size_t offset = 0; offset < payload.length; offset++) {
        assert_false(is_accepted((sy_bytes){payload.bytes, offset}));
        char *byte = frame.bytes + frame.length - payload.length + offset;
        *byte = (char)~*byte;
        refused += !is_accepted(payload);
        *byte = (char)~*byte;
    }
    assert_in_range(refused, 1, payload.length - 1);
    sy_frame taken;
    sy_bytes whole = sy_buffer_bytes(&frame);
    sy_bytes cut = {frame.bytes, frame.length - 1};
    assert_int_equal(sy_frame_take(&cut, payload.length, &taken), SY_FRAME_INCOMPLETE);
    assert_int_equal(sy_frame_take(&whole, payload.length - 1, &taken), SY_FRAME_TOO_LARGE);
    sy_run_reply_free(&reply);
    sy_buffer_free(&frame);
}

static void test_a_compile_reply_survives_json(void **state) {
    (void)state;
    const char *text = "{\"status\":\"ok\",\"errors\":[],\"bytecode\":\"AP8=\","
                       "\"assembly\":\".line 7\\nHALT\\n\",\"source_lines\":[0,7]}";
    sy_compile_reply reply = {0};
    sy_refusal refusal;
    sy_buffer written = {0};
    assert_true(sy_compile_reply_read_json(sy_bytes_of(text), &reply, &refusal));
    sy_compile_reply_write_json(&written, &reply);
    assert_string_equal(sy_buffer_string(&written), text);
    sy_compile_reply_free(&reply);
    sy_buffer_free(&written);
}

static void test_other_json_is_not_taken_for_a_reply(void **state) {
    (void)state;
    static const char *const texts[] = {
        "<html>", "{}", "{\"status\":\"ok\"}", "{\"status\":\"fine\"}",
        "{\"status\":\"ok\",\"errors\":[{\"message\":\"a\",\"trace\":[1]}]}"};
    for (size_t index = 0; index < sizeof texts / sizeof *texts; index++) {
        sy_run_reply reply = {0};
        sy_refusal refusal;
        assert_false(sy_run_reply_read_json(sy_bytes_of(texts[index]), &reply, &refusal));
        assert_false(sy_refusal_read_json(sy_bytes_of(texts[index]), &refusal));
        sy_run_reply_free(&reply);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_reply_survives_json_and_a_frame),
        cmocka_unit_test(test_a_cut_or_damaged_frame_does_no_harm),
        cmocka_unit_test(test_a_compile_reply_survives_json),
        cmocka_unit_test(test_other_json_is_not_taken_for_a_reply),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
