/* Texts as checkers divide them. White space is the bytes 0x09 to 0x0D and 0x20. */
#ifndef SY_SERVER_JUDGE_PIECES_H
#define SY_SERVER_JUDGE_PIECES_H

#include "protocol/base/buffer.h"

/* How many newlines the text holds. */
size_t sy_count_newlines(sy_bytes text);
/* Without the white space at its end. */
sy_bytes sy_trim_end(sy_bytes text);
/* Each takes its piece off the front of the text. */
sy_bytes sy_take_space(sy_bytes *text);
sy_bytes sy_take_token(sy_bytes *text);
/* Whether all of the token is a finite number. Sets scratch->failed when memory ran out. */
bool sy_token_number(sy_bytes token, sy_buffer *scratch, double *number);

#endif
