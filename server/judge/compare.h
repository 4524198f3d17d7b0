/* The built-in checkers: lines, exact and tokens. They take time linear in the two texts, and may
 * run on any thread. */
#ifndef SY_SERVER_JUDGE_COMPARE_H
#define SY_SERVER_JUDGE_COMPARE_H

#include "protocol/judge/result.h"

/* SY_ACCEPTED; SY_WRONG_ANSWER, with the zeroed difference filled; or SY_INTERNAL_ERROR when memory
 * ran out. */
sy_verdict sy_compare(const sy_checker *checker, sy_bytes expected, sy_bytes output,
                      sy_difference *difference);

#endif
