/* The standard headers, the macros and the text type that every part of the library uses. */
#pragma once

#include "vm/stackyard.h"

#include <assert.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SY_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define SY_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define SY_INLINE static inline __attribute__((always_inline))
#define SY_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define SY_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define SY_MIN(left, right) ((left) < (right) ? (left) : (right))
#define SY_MAX(left, right) ((left) > (right) ? (left) : (right))

#if defined(__has_feature)
#define SY_ADDRESS_SANITIZER __has_feature(address_sanitizer)
#elif defined(__SANITIZE_ADDRESS__)
#define SY_ADDRESS_SANITIZER 1
#else
#define SY_ADDRESS_SANITIZER 0
#endif

/* Returns from the calling function unless the status is SY_OK. */
#define SY_TRY(expression)                 \
    do {                                   \
        sy_status tried = (expression);    \
        if (SY_UNLIKELY(tried != SY_OK)) { \
            return tried;                  \
        }                                  \
    } while (0)

/* Returns SY_INTERNAL_ERROR from the calling function unless malloc gave the memory needed. */
#define SY_TRY_MEMORY(was_given) SY_TRY((was_given) ? SY_OK : SY_INTERNAL_ERROR)

/* Fills an array from the enclosing function's printf format and the arguments that follow it. */
#define SY_FORMAT_INTO(array, format)                       \
    do {                                                    \
        va_list arguments;                                  \
        va_start(arguments, format);                        \
        vsnprintf(array, sizeof(array), format, arguments); \
        va_end(arguments);                                  \
    } while (0)

typedef unsigned __int128 sy_uint128;

/* Borrowed bytes, with no terminator. */
typedef struct {
    const char *bytes;
    size_t length;
} sy_text;
