/* A problem that a private server reads once, as it starts, and judges every submission on. */
#ifndef SY_SERVER_JUDGE_STANDING_PROBLEM_H
#define SY_SERVER_JUDGE_STANDING_PROBLEM_H

#include "protocol/judge/problem.h"

/* Starts zeroed. */
typedef struct {
    sy_judge_problem problem;
    json_t *document; /* what the problem borrows from */
    size_t file_bytes;
} sy_standing_problem;

/* The file holds a request to /v1/judge, less its program. Complains of any fault. The caller frees
 * the problem whatever the outcome. */
bool sy_standing_problem_load(sy_standing_problem *standing, const char *path,
                              const sy_ceilings *ceilings);
void sy_standing_problem_free(sy_standing_problem *standing);

#endif
