#include "protocol/run/availability.h"

#include <stdio.h>

void sy_availability_init(sy_availability *languages) {
    *languages = (sy_availability){0};
    for (sy_language language = 0; language < SY_LANGUAGE_COUNT; language++) {
        memcpy(languages->rows[language].version, SY_VERSION, sizeof SY_VERSION);
    }
}

sy_language_set sy_available_languages(const sy_availability *languages) {
    sy_language_set set = 0;
    for (sy_language language = 0; language < SY_LANGUAGE_COUNT; language++) {
        set |= sy_is_available(languages, language) ? sy_only_language(language) : 0;
    }
    return set;
}

bool sy_require_available(const sy_availability *languages, sy_language language,
                          sy_refusal *refusal) {
    return sy_is_available(languages, language) ||
           sy_refuse(refusal, 400, "This server cannot run the language %s. %s",
                     sy_language_name(language), languages->rows[language].obstacle);
}

bool sy_toolchain_name_read(const sy_fields *fields, char name[SY_TOOLCHAIN_NAME_BYTES]) {
    sy_bytes text = sy_bytes_of("");
    bool read = sy_fields_text(fields, "toolchain", &text);
    snprintf(name, SY_TOOLCHAIN_NAME_BYTES, "%s", text.bytes);
    return read;
}
