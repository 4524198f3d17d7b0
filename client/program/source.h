/* A program in a file. */
#ifndef SY_CLIENT_SOURCE_H
#define SY_CLIENT_SOURCE_H

#include "protocol/run/request.h"

enum { SY_LANGUAGE_FROM_NAME = -1 };
/* As a set, in which bit n stands for sy_language n. */
#define SY_ALL_LANGUAGES \
    (1U << SY_LANGUAGE_ASSEMBLY | 1U << SY_LANGUAGE_LOX | 1U << SY_LANGUAGE_BYTECODE)

typedef struct {
    const char *name; /* as messages show it */
    sy_program program;
    sy_buffer contents;
} sy_source;

/* False, without complaint, if the extension is not .asm, .lox or .syb. */
bool sy_language_of_path(const char *path, sy_language *language);
size_t sy_maximum_source_bytes(sy_language language);

/* `language` is a sy_language or SY_LANGUAGE_FROM_NAME. The caller frees the contents of the zeroed
 * source whatever the outcome. */
bool sy_source_load(sy_source *source, const char *path, int language);

#endif
