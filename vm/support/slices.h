/* Small tests on bytes and on borrowed text. None of them allocates or copies. */
#pragma once

#include "vm/support/base.h"

#define SY_TEXT(literal) ((sy_text){(literal), sizeof(literal) - 1})
#define SY_UTF8_MARK SY_TEXT("\xEF\xBB\xBF")

SY_INLINE sy_text sy_text_of(const char *string) {
    return (sy_text){string, strlen(string)};
}

SY_INLINE sy_text sy_text_after(sy_text text, size_t count) {
    return (sy_text){text.bytes + count, text.length - count};
}

SY_INLINE bool sy_text_starts_with(sy_text text, sy_text prefix) {
    return text.length >= prefix.length &&
           (prefix.length == 0 || memcmp(text.bytes, prefix.bytes, prefix.length) == 0);
}

SY_INLINE bool sy_texts_equal(sy_text left, sy_text right) {
    return left.length == right.length && sy_text_starts_with(left, right);
}

SY_INLINE bool sy_is_digit(int byte) {
    return byte >= '0' && byte <= '9';
}

/* Only ASCII letters count, whatever the locale. */
SY_INLINE bool sy_is_letter(int byte) {
    return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z';
}

SY_INLINE char sy_upper(char byte) {
    return (char)(byte >= 'a' && byte <= 'z' ? byte - 'a' + 'A' : byte);
}

/* Whether the word is one of those in a list such as "let|const". */
static inline bool sy_is_one_of(sy_text word, sy_text choices) {
    for (;;) {
        const char *bar = memchr(choices.bytes, '|', choices.length);
        sy_text first = {choices.bytes,
                         bar == NULL ? choices.length : (size_t)(bar - choices.bytes)};
        if (sy_texts_equal(word, first) || bar == NULL) {
            return sy_texts_equal(word, first);
        }
        choices = sy_text_after(choices, first.length + 1);
    }
}

/* Whether it is any but the first byte of a UTF-8 character. */
SY_INLINE bool sy_continues_character(char byte) {
    return (byte & 0xC0) == 0x80;
}
