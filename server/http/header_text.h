/* Compares and splits the text of HTTP headers. Every result borrows from the text that is
 * given. */
#pragma once

#include "protocol/base/buffer.h"

#include <ctype.h>
#include <strings.h>

/* Compares without regard to letter case. */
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
