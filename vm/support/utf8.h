/* Reads one UTF-8 character, for the compilers' names and messages. */
#pragma once

#include "vm/support/slices.h"

/* If the text starts with a valid character of two bytes or more, sets *code to it and returns its
 * length. Otherwise it returns 0. The text must not be empty. */
static inline size_t sy_decode_wide_character(sy_text text, uint32_t *code) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    uint8_t first = (uint8_t)text.bytes[0];
    size_t length = first >= 0xF0 ? 4 : first >= 0xE0 ? 3 : 2;
    if (first < 0xC0 || first > 0xF4 || length > text.length) {
        return 0;
    }
    *code = first & (0x7FU >> length);
    for (size_t index = 1; index < length; index++) {
        if (!sy_continues_character(text.bytes[index])) {
            return 0;
        }
        *code = *code << 6 | (text.bytes[index] & 0x3F);
    }
    bool surrogate = *code >= 0xD800 && *code <= 0xDFFF;
    return *code >= smallest[length] && *code <= 0x10FFFF && !surrogate ? length : 0;
}
