/* Checks, decodes and converts text: UTF-8, byte-order marks, other encodings and base64. It keeps
 * no state, so any thread may call it. */
#pragma once

#include "protocol/base/buffer.h"

#include <stdint.h>

#define SY_REPLACEMENT_CHARACTER "\xEF\xBF\xBD"
#define SY_BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* Returns the length of the first character of the text, which is not empty. If *valid comes back
 * false, that is the length of the damaged part that one U+FFFD stands for. */
size_t sy_utf8_next(sy_bytes text, bool *valid);
/* Returns the code point of one valid character. */
uint32_t sy_utf8_decode(sy_bytes character);
bool sy_utf8_is_valid(sy_bytes text);
/* Returns how many bytes at the end are the start of a character that more bytes could complete. */
size_t sy_utf8_unfinished_length(sy_bytes text);

/* Turns text in that encoding, as iconv names it, into UTF-8. False, leaving what could be read, if
 * it is not such text or the buffer failed. */
bool sy_text_recode(sy_buffer *text, const char *encoding);
bool sy_text_is_marked_utf16(sy_bytes text);
/* Drops a byte-order mark, and recodes the text if the mark says that it is UTF-16. */
bool sy_text_unmark(sy_buffer *text);

/* Appends the standard alphabet, padded. */
void sy_base64_encode(sy_buffer *out, sy_bytes bytes);
/* Appends the decoded bytes, passing over white space. False if the text is not base64, or if the
 * buffer failed. */
bool sy_base64_decode(sy_buffer *out, sy_bytes text);
