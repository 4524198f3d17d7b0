/* Turns untrusted bytes into short text for feedback, in which nothing is invisible and nothing can
 * control a terminal. Any thread may call these functions. */
#pragma once

#include "protocol/base/buffer.h"

static inline bool sy_is_continuation(char byte) {
    return ((unsigned char)byte & 0xC0) == 0x80;
}

/* Returns at most that many leading bytes, without cutting a character. */
sy_bytes sy_text_prefix(sy_bytes text, size_t maximum);

/* Appends the part of the text around an offset, with "…" where it is cut. Backslashes are doubled,
 * so that two excerpts which differ never look alike. */
void sy_append_excerpt(sy_buffer *out, sy_bytes text, size_t offset);

/* Appends a message for people to read, which keeps its newlines and backslashes. */
void sy_append_message(sy_buffer *out, sy_bytes text, size_t maximum);
