/* Builds the error lists that the public interface hands out. A list owns its errors' strings, and
 * sy_errors_free releases them. */
#pragma once

#include "vm/support/base.h"

#define SY_MAXIMUM_MESSAGE_BYTES 320
#define SY_NO_MEMORY_MESSAGE "The host ran out of memory."

/* Adds an error and returns it. If the list is full or memory ran out, it only counts the error as
 * omitted, and returns NULL. */
sy_error *sy_errors_add(sy_errors *errors, uint32_t line, uint32_t column, const char *format, ...)
    SY_PRINTF(4);

/* Gives the error a hint. The error may be NULL, and goes without if memory ran out. */
void sy_error_set_hint(sy_error *error, const char *format, ...) SY_PRINTF(2);

static inline const char *sy_plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

typedef struct {
    char text[112];
} sy_excerpt;

/* Makes a user's text fit to quote in a message. Control bytes are escaped, and long text is cut
 * between characters and ends with "...". Use it as sy_excerpt_of(name).text within one
 * expression. */
sy_excerpt sy_excerpt_of(sy_text text);
