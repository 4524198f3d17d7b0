#include "protocol/run/observations.h"

#include "protocol/base/encoding.h"
#include "protocol/json/writer.h"

/* ---- From a result ---- */

static void write_profile(sy_buffer *out, const sy_profile *profile) {
    sy_json_open(out, NULL, '{');
    sy_json_open(out, "lines", '[');
    for (size_t index = 0; index < profile->line_count; index++) {
        sy_json_open(out, NULL, '{');
        sy_json_optional_string(out, "file", profile->lines[index].file);
        sy_json_number(out, "line", profile->lines[index].line);
        sy_json_number(out, "instructions", profile->lines[index].instructions);
        sy_json_close(out, '}');
    }
    sy_json_close(out, ']');
    sy_json_open(out, "functions", '[');
    for (size_t index = 0; index < profile->function_count; index++) {
        const sy_function_cost *function = &profile->functions[index];
        sy_json_open(out, NULL, '{');
        sy_json_string(out, "name", function->name);
        sy_json_optional_string(out, "class", function->class_name);
        sy_json_optional_string(out, "file", function->file);
        sy_json_number(out, "line", function->line);
        sy_json_number(out, "calls", function->calls);
        sy_json_number(out, "instructions", function->instructions);
        sy_json_close(out, '}');
    }
    sy_json_close(out, ']');
    sy_json_close(out, '}');
}

static void write_texts(sy_buffer *out, const char *name, const sy_traced_values *traced) {
    sy_json_open(out, name, '[');
    for (size_t index = 0; index < traced->count; index++) {
        sy_json_string(out, NULL, traced->values[index]);
    }
    sy_json_close(out, ']');
}

/* The recursion is bounded, because the VM opens no value whose path is very long. */
static void write_values(sy_buffer *out, const char *name, const sy_traced_values *traced) {
    sy_json_open(out, name, '[');
    for (size_t index = 0; index < traced->count; index++) {
        const sy_traced_contents *contents = &traced->contents[index];
        sy_json_open(out, NULL, '{');
        if (traced->names != NULL) {
            sy_json_string(out, "name", traced->names[index]);
        }
        sy_json_string(out, "value", traced->values[index]);
        if (contents->path != NULL) {
            sy_json_string(out, "path", contents->path);
        }
        if (contents->members != NULL) {
            write_values(out, "members", contents->members);
            sy_json_number(out, "members_omitted", contents->members->omitted);
        }
        sy_json_close(out, '}');
    }
    sy_json_close(out, ']');
}

static void write_registers(sy_buffer *out, const sy_traced_values *registers) {
    sy_json_open(out, "registers", '{');
    for (size_t index = 0; index < registers->count; index++) {
        sy_json_string(out, registers->names[index], registers->values[index]);
    }
    sy_json_close(out, '}');
}

static void write_step(sy_buffer *out, const sy_trace_step *step) {
    sy_json_open(out, NULL, '{');
    sy_json_number(out, "step", step->count);
    sy_json_string(out, "instruction", step->instruction);
    sy_json_number(out, "assembly_line", step->listing_line);
    sy_json_number(out, "line", step->line);
    sy_json_number(out, "column", step->column);
    sy_json_number(out, "stdout_bytes", step->stdout_bytes);
    write_texts(out, "stack", &step->stack);
    write_values(out, "operands", &step->stack);
    sy_json_number(out, "stack_omitted", step->stack.omitted);
    write_texts(out, "locals", &step->locals);
    sy_json_number(out, "locals_omitted", step->locals.omitted);
    write_values(out, "variables", &step->variables);
    sy_json_number(out, "variables_omitted", step->variables.omitted);
    write_values(out, "captured", &step->captured);
    sy_json_number(out, "captured_omitted", step->captured.omitted);
    write_values(out, "globals", &step->globals);
    sy_json_number(out, "globals_omitted", step->globals.omitted);
    if (step->registers.count > 0) {
        write_registers(out, &step->registers);
    }
    sy_calls_write_json(out, "frames", step->frames, step->frame_count);
    sy_json_number(out, "frames_omitted", step->frames_omitted);
    sy_json_close(out, '}');
}

static void write_trace(sy_buffer *out, const sy_trace *trace, uint64_t from) {
    sy_json_open(out, NULL, '{');
    sy_json_number(out, "from", from);
    sy_json_flag(out, "truncated", trace->truncated);
    sy_json_open(out, "steps", '[');
    for (size_t index = 0; index < trace->step_count; index++) {
        write_step(out, &trace->steps[index]);
    }
    sy_json_close(out, ']');
    sy_json_close(out, '}');
}

void sy_observations_record(sy_run_reply *reply, const sy_run_settings *settings) {
    if (settings->profile) {
        write_profile(&reply->profile, &reply->result.profile);
    }
    if (settings->trace.steps > 0) {
        write_trace(&reply->trace, &reply->result.trace, settings->trace.from);
    }
}

void sy_observations_free(sy_run_reply *reply) {
    if (sy_run_reply_is_observed(reply)) {
        sy_buffer_free(&reply->profile);
        sy_buffer_free(&reply->trace);
    }
}

/* ---- Into a reply ---- */

/* Whether the text is one line of UTF-8 whose first bracket closes at its end, so that nothing a
 * worker wrote can pass for another member of the reply, or for another event of a stream. */
static bool is_self_contained(sy_bytes text) {
    size_t depth = 0;
    bool in_string = false;
    bool is_escaped = false;
    for (size_t index = 0; index < text.length; index++) {
        unsigned char byte = (unsigned char)text.bytes[index];
        if (byte < ' ' || (depth == 0 && (index > 0 || byte != '{'))) {
            return false;
        }
        if (in_string) {
            in_string = is_escaped || byte != '"';
            is_escaped = !is_escaped && byte == '\\';
        } else {
            in_string = byte == '"';
            depth += byte == '{' || byte == '[';
            depth -= byte == '}' || byte == ']';
        }
    }
    return text.length > 0 && depth == 0 && sy_utf8_is_valid(text);
}

static void write_member(sy_buffer *out, const char *name, const sy_buffer *json) {
    out->failed |= json->failed;
    if (json->bytes != NULL && is_self_contained(sy_buffer_bytes(json))) {
        sy_json_name(out, name);
        sy_buffer_append(out, json->bytes, json->length);
    }
}

void sy_observations_write_json(sy_buffer *out, const sy_run_reply *reply) {
    if (sy_run_reply_is_observed(reply)) {
        write_member(out, "profile", &reply->profile);
        write_member(out, "trace", &reply->trace);
    }
}

/* ---- From a reply ---- */

static int append_json(const char *bytes, size_t length, void *context) {
    sy_buffer *json = context;
    sy_buffer_append(json, bytes, length);
    return json->failed ? -1 : 0;
}

static bool read_member(const sy_fields *body, const char *name, sy_buffer *json) {
    sy_fields member;
    return sy_fields_object(body, name, "", &member) &&
           (member.object == NULL ||
            json_dump_callback(member.object, append_json, json, JSON_COMPACT) == 0 ||
            sy_refuse_for_memory(body->refusal));
}

bool sy_observations_read(const sy_fields *body, sy_run_reply *reply) {
    return read_member(body, "profile", &reply->profile) &&
           read_member(body, "trace", &reply->trace);
}
