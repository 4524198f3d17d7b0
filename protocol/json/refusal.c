#include "protocol/json/refusal.h"

#include "protocol/json/reader.h"
#include "protocol/json/writer.h"

#include <stdarg.h>
#include <stdio.h>

bool sy_refuse(sy_refusal *refusal, int status, const char *format, ...) {
    refusal->status = status;
    refusal->retry_after = 1;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(refusal->detail, sizeof refusal->detail, format, arguments);
    va_end(arguments);
    return false;
}

bool sy_refuse_for_memory(sy_refusal *refusal) {
    return sy_refuse(refusal, 503, "There is no memory to spare for this request just now.");
}

void sy_refusal_write_json(sy_buffer *out, const sy_refusal *refusal, const char *title) {
    sy_json_open(out, NULL, '{');
    sy_json_string(out, "type", "about:blank");
    sy_json_string(out, "title", title);
    sy_json_number(out, "status", (uint64_t)refusal->status);
    sy_json_string(out, "detail", refusal->detail);
    sy_json_close(out, '}');
}

bool sy_refusal_read_json(sy_bytes text, sy_refusal *refusal) {
    sy_refusal ignored;
    sy_fields fields;
    uint64_t status = 0;
    sy_bytes detail = {0};
    bool read = sy_fields_parse(&fields, text, SY_MAXIMUM_JSON_VALUES, &ignored) &&
                sy_fields_number(&fields, "status", 400, 599, &status) && status != 0 &&
                sy_fields_text(&fields, "detail", &detail) && detail.bytes != NULL;
    if (read) {
        sy_refuse(refusal, (int)status, "%s", detail.bytes);
    }
    json_decref(fields.object);
    return read;
}
