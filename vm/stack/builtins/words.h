/* Words and numbers in text, as both input and strings hold them. */
#ifndef SY_STACK_BUILTINS_WORDS_H
#define SY_STACK_BUILTINS_WORDS_H

#include "vm/stack/values/runtime.h"
#include "vm/support/slices.h"

/* How many bytes at the start of the text are white space, or are not. */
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

SY_INLINE sy_status sy_charge_bytes_at(sy_runtime *runtime, uint64_t bytes, uint64_t rate) {
    return sy_charge(runtime, bytes / SY_BYTES_PER_CHARGE * rate);
}

/* The number that the word spells, or nil. */
sy_status sy_number_from_word(sy_runtime *runtime, sy_text word, sy_value *result);

#endif
