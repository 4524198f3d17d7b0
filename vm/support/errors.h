/* Building the error lists that the public interface hands out. */
#ifndef SY_SUPPORT_ERRORS_H
#define SY_SUPPORT_ERRORS_H

#include "vm/support/base.h"

#define SY_MAXIMUM_MESSAGE_BYTES 320
#define SY_NO_MEMORY_MESSAGE "The host ran out of memory."

/* The new error, or NULL if it was only counted: the list is full or memory ran out. */
sy_error *sy_errors_add(sy_errors *errors, uint32_t line, uint32_t column, const char *format, ...)
    SY_PRINTF(4);

typedef struct {
    char text[112];
} sy_excerpt;

/* Users' text made fit for a message: cut between characters and marked "..." if it is long,
 * with control bytes escaped. Use it as sy_excerpt_of(name).text within one expression. */
sy_excerpt sy_excerpt_of(sy_text text);

#endif
