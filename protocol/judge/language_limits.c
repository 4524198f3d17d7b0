#include "protocol/judge/language_limits.h"

#include "protocol/json/writer.h"

void sy_language_limits_clear(sy_language_limits *limits) {
    for (sy_language language = 0; language < SY_LANGUAGE_COUNT; language++) {
        limits->of[language] = SY_LIMITS_NOT_GIVEN;
    }
}

void sy_language_limits_yield_to(sy_language_limits *limits, const sy_limits *given) {
    for (sy_limits *own = limits->of; own < limits->of + SY_LANGUAGE_COUNT; own++) {
#define YIELD_LIMIT(key) own->key = given->key != SY_UNLIMITED ? SY_UNLIMITED : own->key;
        SY_LIMITS(YIELD_LIMIT)
    }
}

bool sy_language_limits_read(const sy_fields *fields, const sy_ceilings *ceilings,
                             sy_language_set wanted, sy_language_limits *limits) {
    if (sy_fields_get(fields, "language_limits") == NULL) {
        return true;
    }
    char path[SY_ITEM_PATH_BYTES];
    snprintf(path, sizeof path, "%slanguage_limits.", fields->path);
    sy_fields given;
    bool read = sy_fields_object(fields, "language_limits", path, &given) &&
                sy_fields_allow(&given, sy_language_names);
    for (sy_language language = 0; read && language < SY_LANGUAGE_COUNT; language++) {
        bool is_wanted = sy_has_language(wanted, language);
        sy_limits highest = is_wanted ? sy_ceilings_for(ceilings, language) : SY_ANY_LIMITS;
        sy_limits unused;
        read = sy_limits_read_field(&given, sy_language_name(language), &highest,
                                    is_wanted ? &limits->of[language] : &unused);
    }
    return read;
}

void sy_language_limits_write_json(sy_buffer *out, const sy_language_limits *limits) {
    bool is_open = false;
    for (sy_language language = 0; language < SY_LANGUAGE_COUNT; language++) {
        if (!sy_same_limits(&limits->of[language], &SY_LIMITS_NOT_GIVEN)) {
            if (!is_open) {
                sy_json_open(out, "language_limits", '{');
            }
            is_open = true;
            sy_limits_write_json(out, sy_language_name(language), &limits->of[language]);
        }
    }
    if (is_open) {
        sy_json_close(out, '}');
    }
}
