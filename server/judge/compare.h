/* The built-in checkers, which compare a program's output with the expected text by lines, by
 * tokens or exactly. They take time linear in the two texts, and may run on any thread. */
#pragma once

#include "protocol/judge/result.h"

/* Returns SY_ACCEPTED, SY_WRONG_ANSWER, or SY_INTERNAL_ERROR when memory ran out. For a wrong
 * answer it fills *difference, which must start zeroed and which the caller owns. */
sy_verdict sy_compare(const sy_checker *checker, sy_bytes expected, sy_bytes output,
                      sy_difference *difference);
