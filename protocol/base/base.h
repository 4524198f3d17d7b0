/* The standard headers and the macros that both programs use throughout. */
#pragma once

#include <inttypes.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define SY_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* Fills an array from the enclosing function's printf format and the arguments that follow it. */
#define SY_FORMAT_INTO(array, format)                       \
    do {                                                    \
        va_list arguments;                                  \
        va_start(arguments, format);                        \
        vsnprintf(array, sizeof(array), format, arguments); \
        va_end(arguments);                                  \
    } while (0)

/* Returns the word's index in a list that ends with NULL, or the NULL's index if it is absent. */
static inline size_t sy_index_of(const char *word, const char *const *words) {
    size_t index = 0;
    while (words[index] != NULL && strcmp(word, words[index]) != 0) {
        index++;
    }
    return index;
}

static inline bool sy_is_among(const char *word, const char *const *words) {
    return words[sy_index_of(word, words)] != NULL;
}
