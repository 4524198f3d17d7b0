#include "protocol/problem.h"

#include "protocol/json_reader.h"
#include "protocol/json_writer.h"

#include <stdarg.h>
#include <stdio.h>

bool sy_refuse(sy_problem *problem, int status, const char *format, ...) {
    problem->status = status;
    problem->retry_after = 1;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem->detail, sizeof problem->detail, format, arguments);
    va_end(arguments);
    return false;
}

bool sy_refuse_for_memory(sy_problem *problem) {
    return sy_refuse(problem, 503, "There is no memory to spare for this request just now.");
}

void sy_problem_write_json(sy_buffer *out, const sy_problem *problem, const char *title) {
    sy_json_open(out, NULL, '{');
    sy_json_string(out, "type", "about:blank");
    sy_json_string(out, "title", title);
    sy_json_number(out, "status", (uint64_t)problem->status);
    sy_json_string(out, "detail", problem->detail);
    sy_json_close(out, '}');
}

bool sy_problem_read_json(sy_bytes text, sy_problem *problem) {
    sy_problem ignored;
    sy_fields fields;
    uint64_t status = 0;
    sy_bytes detail = {0};
    bool read = sy_fields_parse(&fields, text, SY_MAXIMUM_JSON_VALUES, &ignored) &&
                sy_fields_number(&fields, "status", 400, 599, &status) && status != 0 &&
                sy_fields_text(&fields, "detail", &detail) && detail.bytes != NULL;
    if (read) {
        sy_refuse(problem, (int)status, "%s", detail.bytes);
    }
    json_decref(fields.object);
    return read;
}
