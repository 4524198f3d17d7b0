/* Splits text into tokens and white space, as the checkers do. White space is the bytes 0x09 to
 * 0x0D and 0x20. The results point into the text, and any thread may call these functions. */
#pragma once

#include "protocol/base/buffer.h"

size_t sy_count_newlines(sy_bytes text);
/* Returns the text without the white space at its end. */
sy_bytes sy_trim_end(sy_bytes text);
/* These take the leading white space, or the leading token, off the text and return it. */
sy_bytes sy_take_space(sy_bytes *text);
sy_bytes sy_take_token(sy_bytes *text);
/* Whether all of the token is a finite number. Sets scratch->failed when memory ran out. */
bool sy_token_number(sy_bytes token, sy_buffer *scratch, double *number);
