/* A problem that a private server reads once, as it starts, and judges every submission on. The
 * service owns it. It never changes once it is loaded, so any thread may read it. */
#pragma once

#include "protocol/judge/problem.h"

/* Starts zeroed. */
typedef struct {
    sy_judge_problem problem;
    json_t *document; /* what the problem borrows from */
    size_t file_bytes;
} sy_preloaded_problem;

/* The file holds a request to /v1/judge without its program. Logs any fault. The caller frees the
 * problem whatever the outcome. */
bool sy_preloaded_problem_load(sy_preloaded_problem *preloaded, const char *path,
                               const sy_ceilings *ceilings);
void sy_preloaded_problem_free(sy_preloaded_problem *preloaded);
