/* The built-in checkers: lines, exact and tokens. They take time linear in the two texts, and may
 * run on any thread. */
#ifndef SY_SERVER_JUDGE_COMPARE_H
#define SY_SERVER_JUDGE_COMPARE_H

#include "protocol/judge_result.h"

/* SY_ACCEPTED; SY_WRONG_ANSWER, with the zeroed difference filled; or SY_INTERNAL_ERROR when memory
 * ran out. */
sy_verdict sy_compare(const sy_checker *checker, sy_bytes expected, sy_bytes output,
                      sy_difference *difference);

/* How many newlines the text holds. */
size_t sy_count_newlines(sy_bytes text);
/* Without the white space at its end. */
sy_bytes sy_trim_end(sy_bytes text);
/* Each takes its piece off the front of the text. A line comes without its newline. */
sy_bytes sy_take_line(sy_bytes *text);
sy_bytes sy_take_space(sy_bytes *text);
sy_bytes sy_take_token(sy_bytes *text);
/* Whether all of the token is a finite number. Sets scratch->failed when memory ran out. */
bool sy_token_number(sy_bytes token, sy_buffer *scratch, double *number);

#endif
