/* What a problem's reference solutions are said to do: by their folders' names, and by the
 * submissions.yaml of a Kattis package. */
#ifndef SY_CLIENT_PROMISES_H
#define SY_CLIENT_PROMISES_H

#include "client/problem/problem.h"
#include "protocol/judge/result.h"

/* Starts zeroed, and is in lasting memory. */
typedef struct {
    sy_pointers all;
} sy_promises;

/* The file may be NULL. */
bool sy_promises_read(const sy_loaded_problem *problem, sy_node *file, sy_promises *promises);
/* Those made for the solution with this path, such as "accepted/add.lox". */
sy_pointers sy_promises_of(const sy_promises *promises, const char *solution);
bool sy_promises_are_kept(sy_pointers promises, const sy_judge_result *result);

#endif
