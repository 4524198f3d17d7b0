/* Untrusted bytes as short text in which nothing is invisible and nothing controls a terminal. */
#ifndef SY_SERVER_JUDGE_VISIBLE_H
#define SY_SERVER_JUDGE_VISIBLE_H

#include "protocol/base/buffer.h"

static inline bool sy_is_continuation(char byte) {
    return ((unsigned char)byte & 0xC0) == 0x80;
}

/* At most that many leading bytes, ending between two characters. */
sy_bytes sy_text_prefix(sy_bytes text, size_t maximum);

/* The part of the text around an offset, with "…" where it is cut. Backslashes are doubled, so that
 * two excerpts which differ never look alike. */
void sy_append_excerpt(sy_buffer *out, sy_bytes text, size_t offset);

/* Prose, which keeps its newlines and backslashes. */
void sy_append_message(sy_buffer *out, sy_bytes text, size_t maximum);

#endif
