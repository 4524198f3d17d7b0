/* Reads a Piston request. The checks have Piston's own order and messages, since its clients show
 * them to users. */
#include "protocol/json/writer.h"
#include "server/piston/piston.h"
#include "server/piston/version_range.h"

#include <math.h>
#include <stdio.h>
#include <sys/param.h>

void sy_piston_write_runtimes(sy_buffer *out) {
    sy_json_open(out, NULL, '[');
    for (size_t place = 0; place < SY_LANGUAGE_COUNT; place++) {
        sy_language language = sy_listed_language(place);
        const char *alias = sy_language_describe(language)->alias;
        if (alias == NULL) {
            continue;
        }
        sy_json_open(out, NULL, '{');
        sy_json_string(out, "language", sy_language_name(language));
        sy_json_string(out, "version", SY_VERSION);
        sy_json_open(out, "aliases", '[');
        sy_json_string(out, NULL, alias);
        sy_json_close(out, ']');
        sy_json_string(out, "runtime", "stackyard");
        sy_json_close(out, '}');
    }
    sy_json_close(out, ']');
}

static sy_bytes text_at(const json_t *object, const char *name) {
    const json_t *string = json_object_get(object, name);
    return (sy_bytes){json_string_value(string), json_string_length(string)};
}

static bool check_shape(const sy_fields *body) {
    static const char *const names[] = {"language", "version"};
    for (size_t index = 0; index < sizeof names / sizeof *names; index++) {
        if (text_at(body->object, names[index]).length == 0) {
            return sy_refuse(body->refusal, 400, "%s is required as a string", names[index]);
        }
    }
    const json_t *files = sy_fields_get(body, "files");
    if (!json_is_array(files)) {
        return sy_refuse(body->refusal, 400, "files is required as an array");
    }
    for (size_t index = 0; index < json_array_size(files); index++) {
        if (text_at(json_array_get(files, index), "content").bytes == NULL) {
            return sy_refuse(body->refusal, 400, "files[%zu].content is required as a string",
                             index);
        }
    }
    return true;
}

static bool read_runtime(const sy_fields *body, sy_language *language) {
    sy_bytes name = text_at(body->object, "language");
    const char *range = text_at(body->object, "version").bytes;
    for (sy_language each = 0; each < SY_LANGUAGE_COUNT; each++) {
        const char *alias = sy_language_describe(each)->alias;
        if (alias != NULL &&
            (sy_bytes_equal(name, sy_language_name(each)) || sy_bytes_equal(name, alias)) &&
            sy_version_is_in_range(SY_VERSION, range)) {
            *language = each;
            return true;
        }
    }
    return sy_refuse(body->refusal, 400, "%.100s-%.100s runtime is unknown", name.bytes, range);
}

/* A program cannot open files, so the others have no use. */
static bool read_source(const sy_fields *body, size_t maximum, sy_piston_request *request) {
    const json_t *files = sy_fields_get(body, "files");
    for (size_t index = 0; index < json_array_size(files); index++) {
        const json_t *file = json_array_get(files, index);
        sy_bytes encoding = text_at(file, "encoding");
        if (encoding.length == 0 || sy_bytes_equal(encoding, "utf8")) {
            sy_bytes name = text_at(file, "name");
            snprintf(request->file_name, sizeof request->file_name, "%s",
                     name.length > 0 && name.length <= NAME_MAX ? name.bytes : "file0.code");
            sy_bytes source = text_at(file, "content");
            if (source.length > maximum) {
                return sy_refuse(body->refusal, 413,
                                 "files[%zu].content is over the limit of %zu bytes", index,
                                 maximum);
            }
            sy_buffer_append(&request->source, source.bytes, source.length);
            return sy_buffer_string(&request->source) != NULL ||
                   sy_refuse_for_memory(body->refusal);
        }
    }
    return sy_refuse(body->refusal, 400, "files must include at least one utf8 encoded file");
}

/* Lowers *limit to the field's value, or to the ceiling if that is less: clients send limits that
 * were chosen for Piston's heavier languages. 0 leaves it alone, as -1 does for memory. */
static bool read_limit(const sy_fields *body, const char *name, uint64_t ceiling, uint64_t *limit) {
    const json_t *field = sy_fields_get(body, name);
    double value = json_number_value(field);
    if (field != NULL && !json_is_number(field)) {
        return sy_refuse(body->refusal, 400, "If specified, %s must be a number", name);
    }
    if (value < 0 && (value != -1 || strstr(name, "memory") == NULL)) {
        return sy_refuse(body->refusal, 400, "%s must be non-negative", name);
    }
    if (value > 0) {
        *limit = MIN(*limit, (uint64_t)fmin(ceil(value), (double)ceiling));
    }
    return true;
}

/* There is no separate stage for compiling, so its limits are only checked. */
static bool read_limits(const sy_fields *body, const sy_limits *ceilings, sy_limits *limits) {
    uint64_t unused = 0;
    uint64_t heap_bytes = SY_UNLIMITED;
    uint64_t time_ms = SY_UNLIMITED;
    bool read = read_limit(body, "compile_memory_limit", ceilings->heap_bytes, &unused) &&
                read_limit(body, "run_memory_limit", ceilings->heap_bytes, &heap_bytes) &&
                read_limit(body, "compile_timeout", ceilings->time_ms, &unused) &&
                read_limit(body, "run_timeout", ceilings->time_ms, &time_ms) &&
                read_limit(body, "compile_cpu_time", ceilings->time_ms, &unused) &&
                read_limit(body, "run_cpu_time", ceilings->time_ms, &time_ms);
    limits->heap_bytes = heap_bytes != SY_UNLIMITED ? heap_bytes : limits->heap_bytes;
    limits->time_ms = time_ms != SY_UNLIMITED ? time_ms : limits->time_ms;
    return read;
}

/* Piston ends the input with a line break, even if it is empty. */
static bool read_input(const sy_fields *body, sy_buffer *input) {
    sy_bytes text = {0};
    if (!sy_fields_text(body, "stdin", &text)) {
        return false;
    }
    sy_buffer_append(input, text.bytes, text.length);
    if (text.length == 0 || text.bytes[text.length - 1] != '\n') {
        sy_buffer_append_string(input, "\n");
    }
    return !input->failed || sy_refuse_for_memory(body->refusal);
}

bool sy_piston_read(const sy_fields *body, const sy_ceilings *ceilings, sy_piston_request *request,
                    sy_run_request *run) {
    if (!check_shape(body) || !read_runtime(body, &run->program.language)) {
        return false;
    }
    sy_language language = run->program.language;
    sy_limits highest = sy_ceilings_for(ceilings, language);
    run->settings = sy_default_run_settings(sy_default_limits(ceilings, language));
    bool read = read_source(body, sy_language_describe(language)->maximum_source_bytes, request) &&
                read_limits(body, &highest, &run->settings.limits) &&
                read_input(body, &request->input);
    run->program.source = sy_buffer_bytes(&request->source);
    run->settings.input = sy_buffer_bytes(&request->input);
    return read;
}

void sy_piston_request_free(sy_piston_request *request) {
    sy_buffer_free(&request->source);
    sy_buffer_free(&request->input);
}
