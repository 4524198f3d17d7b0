/* Words and lists, as headers spell them. */
#ifndef SY_SERVER_HEADER_TEXT_H
#define SY_SERVER_HEADER_TEXT_H

#include "protocol/base/buffer.h"

#include <ctype.h>
#include <strings.h>

/* In any letter case. */
static inline bool sy_same_word(sy_bytes left, sy_bytes right) {
    return left.length == right.length &&
           (left.length == 0 || strncasecmp(left.bytes, right.bytes, left.length) == 0);
}

static inline bool sy_is_word(sy_bytes text, const char *word) {
    return sy_same_word(text, sy_bytes_of(word));
}

/* The text as it is, unless it is longer than the suffix and ends with it, in any letter case. */
static inline sy_bytes sy_without_suffix(sy_bytes text, const char *suffix) {
    size_t length = strlen(suffix);
    if (text.length > length && sy_is_word(sy_bytes_after(text, text.length - length), suffix)) {
        text.length -= length;
    }
    return text;
}

#define SY_HOST_NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._"

/* Whether the text is not empty, and holds only the given characters. */
static inline bool sy_consists_of(sy_bytes text, const char *characters) {
    size_t length = 0;
    while (length < text.length && strchr(characters, text.bytes[length]) != NULL) {
        length++;
    }
    return length > 0 && length == text.length;
}

/* Takes the text before the next separator, and the separator, off the front. */
static inline sy_bytes sy_take_until(sy_bytes *text, char separator) {
    const char *found = text->length == 0 ? NULL : memchr(text->bytes, separator, text->length);
    sy_bytes piece = {text->bytes, found == NULL ? text->length : (size_t)(found - text->bytes)};
    *text = sy_bytes_after(*text, piece.length < text->length ? piece.length + 1 : piece.length);
    return piece;
}

static inline sy_bytes sy_without_blanks(sy_bytes text) {
    while (text.length > 0 && isblank((unsigned char)text.bytes[0])) {
        text = sy_bytes_after(text, 1);
    }
    while (text.length > 0 && isblank((unsigned char)text.bytes[text.length - 1])) {
        text.length--;
    }
    return text;
}

/* Takes the next item off a list with commas, passing over empty ones. False at the end. */
static inline bool sy_take_list_item(sy_bytes *list, sy_bytes *item) {
    do {
        *item = sy_without_blanks(sy_take_until(list, ','));
    } while (item->length == 0 && list->length > 0);
    return item->length > 0;
}

#endif
