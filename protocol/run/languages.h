/* Languages by name, and sets of them. The table itself is in the library: see
 * sy_language_describe. Any thread may call these functions. */
#pragma once

#include "protocol/json/reader.h"
#include "vm/stackyard.h"

/* The language that is assumed where none is named, and that lists for people put first. */
#define SY_DEFAULT_LANGUAGE SY_LANGUAGE_LOX

/* In the order of sy_language, with a NULL at the end. */
extern const char *const sy_language_names[SY_LANGUAGE_COUNT + 1];

/* False if no language has that name. */
bool sy_language_find(sy_bytes name, sy_language *language);

/* False if the extension, in either letter case, is no language's. */
bool sy_language_of_path(const char *path, sy_language *language);

/* The language at this place in a list that has the default one first. */
static inline sy_language sy_listed_language(size_t place) {
    return place == 0 ? SY_DEFAULT_LANGUAGE : (sy_language)(place - (place <= SY_DEFAULT_LANGUAGE));
}

/* Bit n stands for sy_language n. The store keeps such a set for each problem, so a problem never
 * gains a language that was added after it was stored. */
typedef uint32_t sy_language_set;

#define SY_ALL_LANGUAGES (((sy_language_set)1 << SY_LANGUAGE_COUNT) - 1)

static inline sy_language_set sy_only_language(sy_language language) {
    return (sy_language_set)1 << language;
}

static inline bool sy_has_language(sy_language_set set, sy_language language) {
    return (set & sy_only_language(language)) != 0;
}

/* Every language that has the same engine as one of these. */
sy_language_set sy_languages_on_engines_of(sy_language_set set);
/* The set must not be empty. */
static inline sy_language sy_first_language(sy_language_set set) {
    return (sy_language)__builtin_ctz(set);
}

/* Runs the statement that follows with `variable` declared as each language of the set. */
#define SY_EACH_LANGUAGE(variable, set)                                          \
    for (sy_language variable = 0; (variable) < SY_LANGUAGE_COUNT; (variable)++) \
        if (sy_has_language(set, variable))

/* Those in which a program may have further files, and arguments. */
sy_language_set sy_languages_with_files(void);

/* Reads the field `languages`, a list of one or more names. Without it, the set has them all. */
bool sy_language_set_read(const sy_fields *fields, sy_language_set *set);
/* Writes that field, as a member of an open object. */
void sy_language_set_write_json(sy_buffer *out, sy_language_set set);
