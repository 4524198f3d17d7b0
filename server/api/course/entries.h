/* What the routes that take jobs and submissions share with those that show them. */
#ifndef SY_SERVER_COURSE_ENTRIES_H
#define SY_SERVER_COURSE_ENTRIES_H

#include "server/api/course/errand.h"

/* Replies with the summary of one of the caller's entries, and says where it is. */
bool sy_errand_acknowledge(sy_errand *errand, sy_database *database, int64_t id, bool is_job);

#endif
