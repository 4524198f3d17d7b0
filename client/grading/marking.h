/* Having submissions judged. */
#ifndef SY_CLIENT_MARKING_H
#define SY_CLIENT_MARKING_H

#include "client/grading/submissions.h"
#include "client/problem/problem.h"
#include "protocol/judge/result.h"

typedef struct {
    const sy_submission *submission;
    sy_judge_result result; /* for a submission with a fault, every test is skipped */
} sy_row;

typedef struct {
    const sy_loaded_problem *problem;
    sy_row *rows;
    size_t count;
} sy_marks;

/* Gives each submission a row, in the same order, with a progress bar if there is a terminal. The
 * caller frees the marks whatever the outcome. */
bool sy_mark_submissions(const sy_loaded_problem *problem, sy_pointers submissions,
                         sy_marks *marks);
void sy_marks_free(sy_marks *marks);

/* The judge's verdict, or the submission's fault. */
const char *sy_row_verdict(const sy_row *row);
bool sy_row_is_accepted(const sy_row *row);
size_t sy_row_passed_count(const sy_row *row);
/* One line on what went wrong first, or "". In lasting memory. */
const char *sy_row_note(const sy_row *row);

#endif
