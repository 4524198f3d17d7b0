/* Opens a task in the checkers' pool for each of a problem's checker programs. Tests that inherit a
 * checker share its source, and so its task and its compiled module. A judging owns its tasks, and
 * only the event loop's thread uses them. */
#pragma once

#include "protocol/judge/problem.h"
#include "server/judge/judge.h"

/* Starts zeroed. */
typedef struct sy_checker_task *sy_checker_tasks;

/* Each task has room for at most job_count jobs. The caller closes them whatever the outcome. */
bool sy_checker_tasks_open(sy_checker_tasks *tasks, sy_judge *judge,
                           const sy_judge_problem *problem, const sy_caller_key *caller,
                           size_t job_count, sy_refusal *refusal);
/* Returns NULL for a built-in checker. */
sy_task *sy_checker_tasks_find(sy_checker_tasks tasks, const sy_checker *checker);
void sy_checker_tasks_close(sy_checker_tasks tasks);
