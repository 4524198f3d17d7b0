#include "protocol/run/languages.h"

#include "protocol/json/writer.h"

#define LANGUAGE_NAME(constant, name) name,
#define LISTED_NAME(constant, name) ", " name

const char *const sy_language_names[] = {SY_LANGUAGES(LANGUAGE_NAME) NULL};

bool sy_language_find(sy_bytes name, sy_language *language) {
    for (sy_language each = 0; each < SY_LANGUAGE_COUNT; each++) {
        if (sy_bytes_equal(name, sy_language_names[each])) {
            *language = each;
            return true;
        }
    }
    return false;
}

sy_language_set sy_languages_on_engines_of(sy_language_set set) {
    sy_language_set found = 0;
    SY_EACH_LANGUAGE(given, set) {
        SY_EACH_LANGUAGE(other, SY_ALL_LANGUAGES) {
            if (sy_language_describe(other)->engine == sy_language_describe(given)->engine) {
                found |= sy_only_language(other);
            }
        }
    }
    return found;
}

bool sy_language_of_path(const char *path, sy_language *language) {
    const char *dot = strrchr(path, '.');
    for (sy_language each = 0; dot != NULL && each < SY_LANGUAGE_COUNT; each++) {
        const char *const *extension = sy_language_describe(each)->extensions;
        for (; *extension != NULL; extension++) {
            if (strcasecmp(dot, *extension) == 0) {
                *language = each;
                return true;
            }
        }
    }
    return false;
}

sy_language_set sy_languages_with_files(void) {
    sy_language_set set = 0;
    SY_EACH_LANGUAGE(language, SY_ALL_LANGUAGES) {
        set |=
            sy_language_describe(language)->takes_files_and_args ? sy_only_language(language) : 0;
    }
    return set;
}

bool sy_language_set_read(const sy_fields *fields, sy_language_set *set) {
    static const char list[] = SY_LANGUAGES(LISTED_NAME);
    json_t *names = NULL;
    if (!sy_fields_array(fields, "languages", &names)) {
        return false;
    }
    *set = names == NULL ? SY_ALL_LANGUAGES : 0;
    bool are_known = true;
    for (size_t index = 0; are_known && index < json_array_size(names); index++) {
        const json_t *name = json_array_get(names, index);
        sy_language language = 0;
        are_known = sy_language_find((sy_bytes){json_string_value(name), json_string_length(name)},
                                     &language);
        *set |= sy_only_language(language);
    }
    return (are_known && *set != 0) ||
           sy_fields_refuse(fields, "languages", "must list one or more of %s",
                            &list[strlen(", ")]);
}

void sy_language_set_write_json(sy_buffer *out, sy_language_set set) {
    sy_json_open(out, "languages", '[');
    for (sy_language language = 0; language < SY_LANGUAGE_COUNT; language++) {
        if (sy_has_language(set, language)) {
            sy_json_string(out, NULL, sy_language_names[language]);
        }
    }
    sy_json_close(out, ']');
}
