/* Problems and results, written briefly. In this JSON an apostrophe stands for a quotation mark. */
#pragma once

#include "protocol/judge/result.h"

/* The caller frees it. */
sy_buffer sy_test_quoted(const char *json);

typedef struct {
    sy_fields body;
    sy_judge_problem problem;
    sy_refusal refusal; /* its status is 0 if the problem was read */
} sy_test_problem;

void sy_test_problem_read(sy_test_problem *read, const char *json);
void sy_test_problem_free(sy_test_problem *read);

/* As "accepted wrong_answer = 1/2", which stays valid until the next call. */
const char *sy_test_marks(const sy_judge_result *result);
