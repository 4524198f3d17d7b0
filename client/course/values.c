#include "client/course/values.h"

#include <time.h>

json_t *sy_keep_json(json_t *value) {
    static sy_pointers kept;
    sy_pointers_add(&kept, sy_must_have(value));
    return value;
}

sy_bytes sy_json_bytes_of(const json_t *value) {
    return sy_bytes_of(sy_keep(json_dumps(value, JSON_COMPACT | JSON_REAL_PRECISION(15)), free));
}

bool sy_has(const json_t *object, const char *name) {
    return json_object_get(object, name) != NULL;
}

double sy_number_at(const json_t *object, const char *name) {
    return json_number_value(json_object_get(object, name));
}

static const char *text_of(const json_t *value) {
    if (json_is_number(value)) {
        return sy_sprintf("%.15g", json_number_value(value));
    }
    if (json_is_string(value)) {
        return json_string_value(value);
    }
    return json_is_true(value) ? "yes" : "";
}

const char *sy_text_at(const json_t *object, const char *name) {
    const json_t *value = json_object_get(object, name);
    if (!json_is_array(value)) {
        return text_of(value);
    }
    sy_buffer list = {0};
    const json_t *item = NULL;
    SY_EACH_ITEM(item, value) {
        sy_buffer_format(&list, "%s%s", list.length > 0 ? ", " : "", text_of(item));
    }
    return sy_keep_bytes(&list).bytes;
}

const char *sy_time_at(const json_t *object, const char *name) {
    const char *text = sy_text_at(object, name);
    struct tm parts = {0};
    if (strptime(text, "%Y-%m-%dT%H:%M:%S", &parts) == NULL) {
        return text;
    }
    time_t moment = timegm(&parts);
    char local[64];
    strftime(local, sizeof local, "%Y-%m-%d %H:%M:%S %z", localtime_r(&moment, &parts));
    return sy_sprintf("%s", local);
}

const char *sy_counted(double count, const char *noun) {
    return sy_sprintf("%.10g %s%s", count, noun, count == 1 ? "" : "s");
}
