/* Reads a Piston request. The checks have Piston's own order and messages, since its clients show
 * them to users. */
#include "protocol/json/writer.h"
#include "server/piston/files.h"
#include "server/piston/version_range.h"

#include <math.h>
#include <sys/param.h>

static bool is_offered(const sy_availability *languages, sy_language language) {
    return sy_language_describe(language)->aliases[0] != NULL &&
           sy_is_available(languages, language);
}

void sy_piston_write_runtimes(sy_buffer *out, const sy_availability *languages) {
    sy_json_open(out, NULL, '[');
    for (size_t place = 0; place < SY_LANGUAGE_COUNT; place++) {
        sy_language language = sy_listed_language(place);
        if (!is_offered(languages, language)) {
            continue;
        }
        sy_json_open(out, NULL, '{');
        sy_json_string(out, "language", sy_piston_language_name(language));
        sy_json_string(out, "version", languages->rows[language].version);
        sy_json_open(out, "aliases", '[');
        const char *const *alias = sy_language_describe(language)->aliases;
        for (; *alias != NULL; alias++) {
            bool is_name = strcmp(*alias, sy_piston_language_name(language)) == 0;
            sy_json_string(out, NULL, is_name ? sy_language_name(language) : *alias);
        }
        sy_json_close(out, ']');
        sy_json_string(out, "runtime", "stackyard");
        sy_json_close(out, '}');
    }
    sy_json_close(out, ']');
}

static bool check_shape(const sy_fields *body) {
    static const char *const names[] = {"language", "version"};
    for (size_t index = 0; index < sizeof names / sizeof *names; index++) {
        if (sy_piston_text(body->object, names[index]).length == 0) {
            return sy_refuse(body->refusal, 400, "%s is required as a string", names[index]);
        }
    }
    const json_t *files = sy_fields_get(body, "files");
    if (!json_is_array(files)) {
        return sy_refuse(body->refusal, 400, "files is required as an array");
    }
    for (size_t index = 0; index < json_array_size(files); index++) {
        if (sy_piston_text(json_array_get(files, index), "content").bytes == NULL) {
            return sy_refuse(body->refusal, 400, "files[%zu].content is required as a string",
                             index);
        }
    }
    return true;
}

static bool is_called(sy_language language, sy_bytes name) {
    const char *const *aliases = sy_language_describe(language)->aliases;
    bool is_found = *aliases != NULL && sy_bytes_equal(name, sy_language_name(language));
    for (; !is_found && *aliases != NULL; aliases++) {
        is_found = sy_bytes_equal(name, *aliases);
    }
    return is_found;
}

static bool read_runtime(const sy_fields *body, const sy_availability *languages,
                         sy_language *language) {
    sy_bytes name = sy_piston_text(body->object, "language");
    const char *range = sy_piston_text(body->object, "version").bytes;
    for (*language = 0; *language < SY_LANGUAGE_COUNT; ++*language) {
        if (!is_called(*language, name)) {
            continue;
        }
        if (!sy_require_available(languages, *language, body->refusal)) {
            return false;
        }
        if (sy_version_is_in_range(languages->rows[*language].version, range)) {
            return true;
        }
    }
    return sy_refuse(body->refusal, 400, "%.100s-%.100s runtime is unknown", name.bytes, range);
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

/* A build is shared and cached, so it has the same limits for everyone. Those given are only
 * checked. */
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

bool sy_piston_read(const sy_fields *body, const sy_availability *languages,
                    const sy_ceilings *ceilings, sy_piston_request *request, sy_run_request *run) {
    if (!check_shape(body) || !read_runtime(body, languages, &run->program.language)) {
        return false;
    }
    sy_language language = run->program.language;
    request->version = languages->rows[language].version;
    sy_limits highest = sy_ceilings_for(ceilings, language);
    run->settings = sy_default_run_settings(sy_default_limits(ceilings, language));
    bool read = sy_piston_read_program(body, request, &run->program) &&
                read_limits(body, &highest, &run->settings.limits) &&
                read_input(body, &request->input);
    run->settings.input = sy_buffer_bytes(&request->input);
    return read;
}

void sy_piston_request_free(sy_piston_request *request) {
    sy_buffer_free(&request->source);
    sy_buffer_free(&request->packer.packed);
    sy_buffer_free(&request->input);
}
