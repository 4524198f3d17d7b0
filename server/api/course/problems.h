/* Writes problems and extensions as JSON, for the routes that read them and those that change them.
 * These functions run on a store thread. */
#pragma once

#include "server/api/course/request.h"

/* Writes members of the reply's open object. The problem was found with the caller's account. */
void sy_problem_write_summary(sy_course_request *request, sy_database *database,
                              const sy_stored_problem *problem);
/* Writes the extension as one whole object. */
void sy_extension_write_json(sy_buffer *out, sy_bytes student, int64_t due_at,
                             int64_t extra_attempts);
