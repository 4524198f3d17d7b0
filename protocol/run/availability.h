/* Which languages this installation can really run, and their versions. It is filled in once, at
 * start-up, and any thread may then read it. */
#pragma once

#include "protocol/run/languages.h"

enum { SY_TOOLCHAIN_NAME_BYTES = 32 };

typedef struct {
    /* By language. */
    struct {
        char version[24]; /* three numbers with dots, as Piston's clients expect */
        /* What else than this program decides a result, such as "gcc 12.2.0", or else empty. */
        char toolchain[SY_TOOLCHAIN_NAME_BYTES];
        /* Empty, or why the language is off and how to mend that, as a sentence. */
        char obstacle[256];
    } rows[SY_LANGUAGE_COUNT];
} sy_availability;

/* Makes every language available, with this program's own version. */
void sy_availability_init(sy_availability *languages);

static inline bool sy_is_available(const sy_availability *languages, sy_language language) {
    return languages->rows[language].obstacle[0] == '\0';
}

/* Copies the language's toolchain into a result. `languages` may be NULL. */
static inline void sy_record_toolchain(char name[SY_TOOLCHAIN_NAME_BYTES],
                                       const sy_availability *languages, sy_language language) {
    if (languages != NULL) {
        memcpy(name, languages->rows[language].toolchain, SY_TOOLCHAIN_NAME_BYTES);
    }
}

/* Reads the field `toolchain` of a result, if it is there. */
bool sy_toolchain_name_read(const sy_fields *fields, char name[SY_TOOLCHAIN_NAME_BYTES]);

sy_language_set sy_available_languages(const sy_availability *languages);
/* Refuses a language that is off, and says why. */
bool sy_require_available(const sy_availability *languages, sy_language language,
                          sy_refusal *refusal);
