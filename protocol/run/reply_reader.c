/* Replies from JSON, for clients. */
#include "protocol/json/reader.h"
#include "protocol/run/observations.h"
#include "protocol/run/reply.h"
#include "protocol/run/reply_fields.h"

#include <stdlib.h>

static bool read_count(const sy_fields *fields, const char *name, uint64_t *count) {
    return sy_fields_number(fields, name, 0, INT64_MAX, count);
}

static bool read_size(const sy_fields *fields, const char *name, size_t *size) {
    uint64_t count = 0;
    bool read = read_count(fields, name, &count);
    *size = (size_t)count;
    return read;
}

static bool read_position(const sy_fields *fields, const char *name, uint32_t *position) {
    uint64_t number = 0;
    bool read = sy_fields_number(fields, name, 0, UINT32_MAX, &number);
    *position = (uint32_t)number;
    return read;
}

static bool copy_string(const sy_fields *fields, const char *name, char **copy) {
    sy_bytes text = sy_bytes_of("");
    if (!sy_fields_require(fields, name) || !sy_fields_text(fields, name, &text)) {
        return false;
    }
    *copy = strdup(text.bytes);
    return *copy != NULL || sy_refuse_for_memory(fields->refusal);
}

static bool copy_optional_string(const sy_fields *fields, const char *name, char **copy) {
    return sy_fields_get(fields, name) == NULL || copy_string(fields, name, copy);
}

static bool copy_bytes(const sy_fields *fields, sy_bytes bytes, sy_buffer *copy) {
    sy_buffer_append(copy, bytes.bytes, bytes.length);
    return !copy->failed || sy_refuse_for_memory(fields->refusal);
}

static bool read_frame(const sy_fields *fields, void *item) {
    sy_backtrace_frame *frame = item;
    return copy_string(fields, "function", &frame->function) &&
           copy_optional_string(fields, "file", &frame->file) &&
           sy_fields_number(fields, "address", 0, INT64_MAX, &frame->address) &&
           read_position(fields, "line", &frame->line) &&
           read_position(fields, "column", &frame->column) &&
           read_position(fields, "assembly_line", &frame->assembly_line);
}

static bool read_error(const sy_fields *fields, void *item) {
    sy_error *error = item;
    void *trace = NULL;
    bool read = copy_string(fields, "message", &error->message) &&
                copy_optional_string(fields, "hint", &error->hint) &&
                copy_optional_string(fields, "file", &error->file) &&
                read_position(fields, "line", &error->line) &&
                read_position(fields, "column", &error->column) &&
                read_position(fields, "assembly_line", &error->assembly_line) &&
                read_position(fields, "reference_line", &error->reference_line) &&
                read_size(fields, "trace_omitted", &error->trace_omitted) &&
                sy_fields_items(fields, "trace", sizeof *error->trace, read_frame, &trace,
                                &error->trace_count);
    error->trace = trace;
    return read;
}

static bool read_errors(const sy_fields *fields, const char *name, const char *omitted_name,
                        sy_errors *errors) {
    void *items = NULL;
    bool read =
        read_size(fields, omitted_name, &errors->omitted) &&
        sy_fields_items(fields, name, sizeof *errors->items, read_error, &items, &errors->count);
    errors->items = items;
    return read;
}

bool sy_errors_read(const sy_fields *fields, sy_errors *errors, sy_errors *warnings) {
    return read_errors(fields, "errors", "errors_omitted", errors) &&
           read_errors(fields, "warnings", "warnings_omitted", warnings);
}

static bool read_status(const sy_fields *fields, sy_status *status) {
#define STATUS_NAME(constant, name) name,
    static const char *const names[] = {SY_STATUSES(STATUS_NAME)};
    size_t index = 0;
    bool read = sy_fields_require(fields, "status") &&
                sy_fields_choice(fields, "status", names, SY_STATUS_COUNT, &index);
    *status = (sy_status)index;
    return read;
}

static bool read_event(const sy_fields *fields, void *item) {
    static const char *const kinds[] = {"minor", "major"};
    sy_gc_event *event = item;
    size_t kind = 0;
#define READ_EVENT_FIELD(key) &&read_count(fields, #key, &event->key)
    bool read = sy_fields_require(fields, "kind") &&
                sy_fields_choice(fields, "kind", kinds, 2, &kind)
                    SY_GC_EVENT_FIELDS(READ_EVENT_FIELD);
    event->major = kind == 1;
    return read;
}

static bool read_gc(const sy_fields *body, sy_gc_report *report) {
    sy_fields gc;
    void *events = NULL;
#define READ_GC_FIELD(key) &&read_count(&gc, #key, &report->key)
    bool read = sy_fields_object(body, "gc", "gc.", &gc) SY_GC_FIELDS(READ_GC_FIELD) &&
                read_count(&gc, "events_omitted", &report->events_omitted) &&
                sy_fields_items(&gc, "events", sizeof(sy_gc_event), read_event, &events,
                                &report->event_count);
    report->events = events;
    return read;
}

static bool read_stats(const sy_fields *body, sy_run_reply *reply) {
    sy_fields stats;
#define READ_STAT(key, member) &&read_count(&stats, #key, &reply->member)
    return sy_fields_object(body, "stats", "stats.", &stats) &&
           sy_toolchain_name_read(&stats, reply->toolchain) SY_STATS_FIELDS(READ_STAT);
}

static bool read_stream(const sy_fields *body, const char *text_name, const char *base64_name,
                        sy_buffer *stream) {
    sy_bytes bytes = {0};
    return sy_fields_require(body, text_name) && sy_fields_text(body, text_name, &bytes) &&
           sy_fields_base64(body, base64_name, &bytes) && copy_bytes(body, bytes, stream);
}

static bool read_exit_code(const sy_fields *body, int *exit_code) {
    const json_t *field = sy_fields_get(body, "exit_code");
    *exit_code = (int)json_integer_value(field);
    return json_is_integer(field) || sy_fields_refuse(body, "exit_code", "must be an integer");
}

bool sy_run_reply_read(const sy_fields *body, sy_run_reply *reply) {
    return read_status(body, &reply->result.status) &&
           sy_errors_read(body, &reply->result.errors, &reply->result.warnings) &&
           read_stream(body, "stdout", "stdout_base64", &reply->output[SY_STDOUT]) &&
           read_stream(body, "stderr", "stderr_base64", &reply->output[SY_STDERR]) &&
           read_exit_code(body, &reply->result.exit_code) && read_stats(body, reply) &&
           read_gc(body, &reply->result.gc) && sy_observations_read(body, reply);
}

bool sy_run_reply_read_json(sy_bytes text, sy_run_reply *reply, sy_refusal *refusal) {
    sy_fields body;
    bool read = sy_fields_parse(&body, text, SIZE_MAX, refusal) && sy_run_reply_read(&body, reply);
    json_decref(body.object);
    return read;
}

static bool read_listing(const sy_fields *body, sy_listing *listing) {
    json_t *lines = NULL;
    if (!copy_string(body, "assembly", &listing->text) ||
        !sy_fields_array(body, "source_lines", &lines)) {
        return false;
    }
    listing->length = strlen(listing->text);
    listing->source_lines = calloc(json_array_size(lines) + 1, sizeof *listing->source_lines);
    if (listing->source_lines == NULL) {
        return sy_refuse_for_memory(body->refusal);
    }
    listing->line_count = json_array_size(lines);
    for (size_t index = 0; index < listing->line_count; index++) {
        listing->source_lines[index] = (uint32_t)json_integer_value(json_array_get(lines, index));
    }
    return true;
}

bool sy_compile_reply_read_json(sy_bytes text, sy_compile_reply *reply, sy_refusal *refusal) {
    sy_fields body;
    sy_bytes bytecode = {0};
    bool read =
        sy_fields_parse(&body, text, SIZE_MAX, refusal) && read_status(&body, &reply->status) &&
        sy_errors_read(&body, &reply->errors, &reply->warnings) &&
        sy_fields_base64(&body, "bytecode", &bytecode) &&
        copy_bytes(&body, bytecode, &reply->bytecode) && read_listing(&body, &reply->listing);
    json_decref(body.object);
    return read;
}
