/* Applies what a problem asks of a submission's files: its limit on their size, and the files that
 * it adds to them. These functions keep no state, so any thread may call them. */
#pragma once

#include "protocol/judge/problem.h"

/* Gives the program the problem's included files, which replace its own of the same names. It may
 * then borrow from the buffer, which the caller frees and checks for failure. If the program cannot
 * be judged, this returns false and adds the reason to the errors. */
bool sy_prepare_submitted_program(const sy_judge_problem *problem, sy_program *program,
                                  sy_buffer *attachments, sy_errors *errors);
