/* A stored submission's result, as its reader is allowed to see it. */
#ifndef SY_CLIENT_FEEDBACK_H
#define SY_CLIENT_FEEDBACK_H

#include "client/course/values.h"
#include "client/program/source.h"

/* The program that the submission holds. What the source borrows is in lasting memory. */
bool sy_submission_source(json_t *submission, sy_source *source);

/* Compile errors go to standard error, under the source's name. */
bool sy_print_submission(const json_t *submission, const sy_source *source);

/* As in "3.6/4", after any penalty; "" if there is no mark. */
const char *sy_score_at(const json_t *row, const char *name);
/* The same, and says so if the result is of an earlier revision. */
const char *sy_dated_score_at(const json_t *row, const char *name);
/* "yes", or the penalty as in "-10%"; "" for work that was on time. */
const char *sy_lateness_at(const json_t *row, const char *name);

#endif
