#include "tests/support/events.h"

#include "protocol/base/encoding.h"
#include "tests/support/expect.h"
#include "tests/support/openapi.h"

#include <sys/socket.h>
#include <unistd.h>

int sy_test_begin_stream(const sy_test_server *server, const char *body) {
    int connection = sy_test_connect(server);
    sy_test_send(
        connection,
        sy_test_format("POST /v1/run HTTP/1.1\r\nHost: test\r\nAccept: text/event-stream\r\n"
                       "Content-Length: %zu\r\n\r\n",
                       strlen(body)));
    sy_test_send(connection, body);
    return connection;
}

static bool has_arrived(int connection, const char *text) {
    char start[4096] = "";
    return recv(connection, start, sizeof start - 1, MSG_PEEK) > 0 && strstr(start, text) != NULL;
}

void sy_test_await_text(int connection, const char *text) {
    assert_eventually(has_arrived(connection, text));
}

static struct {
    sy_buffer order;
    sy_buffer output[2];
    sy_test_events events;
} last;

static void assert_fits(const char *schema, json_t *value) {
    json_t *schemas = sy_test_json_at(sy_openapi_document(), "components.schemas", '.');
    const char *fault = sy_openapi_value_fault(json_object_get(schemas, schema), value);
    if (fault != NULL) {
        fail_msg("an event is no %s: %s", schema, fault);
    }
}

static void add_piece(sy_buffer *output, json_t *piece) {
    assert_fits("OutputPiece", piece);
    const json_t *text = json_object_get(piece, "text");
    const json_t *encoded = json_object_get(piece, "base64");
    assert_true(json_string_length(text) > 0);
    if (encoded != NULL) {
        assert_true(sy_base64_decode(output, sy_bytes_of(json_string_value(encoded))));
        last.events.encoded_pieces++;
    } else {
        sy_buffer_append(output, json_string_value(text), json_string_length(text));
    }
}

static void add_event(sy_bytes name, json_t *data) {
    char letter = name.bytes[0];
    assert_null(last.events.result.json);
    if (sy_bytes_equal(name, "result")) {
        assert_fits("RunResult", data);
        last.events.result.json = json_incref(data);
    } else if (sy_bytes_equal(name, "gc")) {
        assert_fits("GcEvent", data);
        json_array_append(last.events.collections, data);
    } else if (sy_bytes_equal(name, "progress")) {
        assert_fits("Progress", data);
        uint64_t count = (uint64_t)json_integer_value(json_object_get(data, "instructions"));
        assert_true(count > last.events.progress);
        last.events.progress = count;
        last.events.progress_stdout = last.output[SY_STDOUT].length;
    } else {
        assert_true(sy_bytes_equal(name, "stdout") || sy_bytes_equal(name, "stderr"));
        letter = name.bytes[strlen("std")];
        add_piece(&last.output[letter == 'e'], data);
    }
    if (last.order.length == 0 || last.order.bytes[last.order.length - 1] != letter) {
        sy_buffer_append(&last.order, &letter, 1);
    }
}

static sy_bytes take_line(sy_bytes *text, const char *start) {
    const char *end = memchr(text->bytes, '\n', text->length);
    assert_non_null(end);
    sy_bytes line = {text->bytes, (size_t)(end - text->bytes)};
    *text = sy_bytes_after(*text, line.length + 1);
    assert_memory_equal(line.bytes, start, strlen(start));
    return sy_bytes_after(line, strlen(start));
}

sy_test_events sy_test_finish_stream(int connection) {
    sy_test_reply reply = sy_test_receive(connection);
    close(connection);
    assert_int_equal(reply.status, 200);
    assert_string_equal(sy_test_header(reply, "Content-Type"), "text/event-stream");
    json_decref(last.events.collections);
    json_decref(last.events.result.json);
    last.events = (sy_test_events){.collections = json_array(), .result = reply};
    last.order.length = last.output[0].length = last.output[1].length = 0;
    for (sy_bytes rest = {reply.body, reply.body_length}; rest.length > 0;) {
        if (rest.bytes[0] == ':') {
            take_line(&rest, ":");
        } else {
            sy_bytes name = take_line(&rest, "event: ");
            sy_bytes text = take_line(&rest, "data: ");
            json_t *data = json_loadb(text.bytes, text.length, JSON_ALLOW_NUL, NULL);
            assert_non_null(data);
            add_event(name, data);
            json_decref(data);
        }
        assert_int_equal(take_line(&rest, "").length, 0);
    }
    assert_string_equal(sy_test_text(last.events.result, "stdout"), "");
    assert_string_equal(sy_test_text(last.events.result, "stderr"), "");
    last.events.order = sy_buffer_string(&last.order);
    for (size_t stream = 0; stream < 2; stream++) {
        sy_buffer_string(&last.output[stream]);
        last.events.output[stream] = sy_buffer_bytes(&last.output[stream]);
    }
    return last.events;
}
