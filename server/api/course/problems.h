/* What the routes that write problems share with those that read them. */
#ifndef SY_SERVER_COURSE_PROBLEMS_H
#define SY_SERVER_COURSE_PROBLEMS_H

#include "server/api/course/errand.h"

/* Members of an open object. */
void sy_problem_write_summary(sy_buffer *out, const sy_stored_problem *problem, int64_t now);
/* One whole object. */
void sy_extension_write_json(sy_buffer *out, sy_bytes student, int64_t due_at,
                             int64_t extra_attempts);

#endif
