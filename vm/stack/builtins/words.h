/* Finds words in text and reads them as numbers, for the input builtins and the string builtins
 * alike. See values/runtime.h for ownership and threads. */
#pragma once

#include "vm/stack/values/runtime.h"
#include "vm/support/slices.h"

SY_INLINE bool sy_is_space(char byte) {
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

/* Counts the bytes at the start of the text that are white space or, without `of_space`, that are
 * not. */
SY_INLINE size_t sy_span(sy_text text, bool of_space) {
    size_t length = 0;
    while (length < text.length && sy_is_space(text.bytes[length]) == of_space) {
        length++;
    }
    return length;
}

/* Sets *result to the number that the word spells, or to nil, and charges for reading it. */
sy_status sy_number_from_word(sy_runtime *runtime, sy_text word, sy_value *result);
