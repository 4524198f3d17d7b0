/* Finds words in text and reads them as numbers, for the input builtins and the string builtins
 * alike. The rules in values/runtime.h apply. */
#ifndef SY_STACK_BUILTINS_WORDS_H
#define SY_STACK_BUILTINS_WORDS_H

#include "vm/stack/values/runtime.h"
#include "vm/support/slices.h"

/* Counts the bytes at the start of the text that are white space or, without `of_space`, that are
 * not. */
SY_INLINE size_t sy_span(sy_text text, bool of_space) {
    size_t length = 0;
    for (; length < text.length; length++) {
        char byte = text.bytes[length];
        if ((byte == ' ' || (byte >= '\t' && byte <= '\r')) != of_space) {
            break;
        }
    }
    return length;
}

/* Sets *result to the number that the word spells, or to nil, and charges for reading it. */
sy_status sy_number_from_word(sy_runtime *runtime, sy_text word, sy_value *result);

#endif
