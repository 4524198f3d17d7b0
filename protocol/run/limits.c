#include "protocol/run/limits.h"

#include "protocol/json/writer.h"

static void lower(sy_limits *limits, sy_limits ceilings) {
#define LOWER_LIMIT(key) limits->key = MIN(limits->key, ceilings.key);
    SY_LIMITS(LOWER_LIMIT)
}

static sy_limits chosen_or_else(sy_limits chosen, const sy_limits *from_table) {
#define CHOOSE_LIMIT(key) chosen.key = chosen.key != 0 ? chosen.key : from_table->key;
    SY_LIMITS(CHOOSE_LIMIT)
    return chosen;
}

sy_limits sy_ceilings_for(const sy_ceilings *ceilings, sy_language language) {
    const sy_language_info *info = sy_language_describe(language);
    sy_limits limits = chosen_or_else(ceilings->chosen, &info->ceilings);
    if (ceilings->is_open) {
        lower(&limits, chosen_or_else(ceilings->chosen_open, &info->open_ceilings));
    }
    return limits;
}

sy_limits sy_lowest_ceilings(const sy_ceilings *ceilings, sy_language_set languages) {
    sy_limits lowest = SY_LIMITS_NOT_GIVEN;
    for (sy_language language = 0; language < SY_LANGUAGE_COUNT; language++) {
        if (sy_has_language(languages, language)) {
            lower(&lowest, sy_ceilings_for(ceilings, language));
        }
    }
    return lowest;
}

sy_limits sy_highest_ceilings(const sy_ceilings *ceilings) {
    sy_limits highest = {0};
    for (sy_language language = 0; language < SY_LANGUAGE_COUNT; language++) {
        sy_limits own = sy_ceilings_for(ceilings, language);
#define RAISE_LIMIT(key) highest.key = MAX(highest.key, own.key);
        SY_LIMITS(RAISE_LIMIT)
    }
    return highest;
}

sy_limits sy_default_limits(const sy_ceilings *ceilings, sy_language language) {
    sy_limits limits = sy_language_describe(language)->default_limits;
    lower(&limits, sy_ceilings_for(ceilings, language));
    return limits;
}

sy_limits sy_lowest_default_limits(void) {
    sy_limits lowest = SY_LIMITS_NOT_GIVEN;
    for (sy_language language = 0; language < SY_LANGUAGE_COUNT; language++) {
        lower(&lowest, sy_language_describe(language)->default_limits);
    }
    return lowest;
}

sy_limits sy_shared_default_limits(const sy_ceilings *ceilings, sy_language_set languages) {
    sy_limits shared = SY_LIMITS_NOT_GIVEN;
    bool is_first = true;
    for (sy_language language = 0; language < SY_LANGUAGE_COUNT; language++) {
        if (sy_has_language(languages, language)) {
            sy_limits own = sy_default_limits(ceilings, language);
#define SHARE_LIMIT(key) shared.key = is_first || shared.key == own.key ? own.key : SY_UNLIMITED;
            SY_LIMITS(SHARE_LIMIT)
            is_first = false;
        }
    }
    return shared;
}

void sy_apply_given_limits(sy_limits *limits, const sy_limits *given) {
#define APPLY_LIMIT(key) limits->key = given->key != SY_UNLIMITED ? given->key : limits->key;
    SY_LIMITS(APPLY_LIMIT)
}

void sy_limits_complete(sy_limits *limits, const sy_ceilings *ceilings, sy_language language) {
    sy_limits given = *limits;
    *limits = sy_language_describe(language)->default_limits;
    sy_apply_given_limits(limits, &given);
    lower(limits, sy_ceilings_for(ceilings, language));
}

/* ---- JSON ---- */

static bool read_limit(const sy_fields *limits, const char *name, uint64_t ceiling,
                       uint64_t *value) {
    if (json_number_value(sy_fields_get(limits, name)) > (double)ceiling) {
        return sy_fields_refuse(limits, name, "is over the ceiling of %" PRIu64, ceiling);
    }
    return sy_fields_number(limits, name, 0, ceiling, value);
}

bool sy_limits_read(const sy_fields *fields, const sy_limits *ceilings, sy_limits *limits) {
    return sy_limits_read_field(fields, "limits", ceilings, limits);
}

bool sy_limits_read_field(const sy_fields *fields, const char *name, const sy_limits *ceilings,
                          sy_limits *limits) {
#define LIMIT_NAME(key) #key,
#define READ_LIMIT(key) &&read_limit(&given, #key, ceilings->key, &limits->key)
    static const char *const names[] = {SY_LIMITS(LIMIT_NAME) NULL};
    if (sy_fields_get(fields, name) == NULL) {
        return true;
    }
    char path[96];
    snprintf(path, sizeof path, "%s%s.", fields->path, name);
    sy_fields given;
    return sy_fields_object(fields, name, path, &given) && sy_fields_allow(&given, names)
                                                               SY_LIMITS(READ_LIMIT);
}

void sy_limits_write_json(sy_buffer *out, const char *name, const sy_limits *limits) {
    sy_json_open(out, name, '{');
#define WRITE_LIMIT(key) sy_json_number_unless(out, #key, limits->key, SY_UNLIMITED);
    SY_LIMITS(WRITE_LIMIT)
    sy_json_close(out, '}');
}
