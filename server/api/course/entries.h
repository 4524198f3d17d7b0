/* What the routes that take, show and list jobs and submissions share. */
#ifndef SY_SERVER_COURSE_ENTRIES_H
#define SY_SERVER_COURSE_ENTRIES_H

#include "server/api/course/request.h"
#include "server/course/grades.h"

enum { SY_ENTRY_QUEUED, SY_ENTRY_RUNNING, SY_ENTRY_DONE, SY_ENTRY_STATES };
extern const char *const sy_entry_state_names[SY_ENTRY_STATES];

typedef struct {
    sy_attempt attempt;
    sy_identity owner;
    sy_name student;
    sy_name slug; /* empty for a job */
    sy_language language;
    int64_t lease_until;
    int64_t problem_revision; /* the current one */
    int64_t expires_at;
    sy_policy policy;
} sy_entry;

void sy_row_entry(sy_database *database, sy_entry *self);
/* Leaves the object open. */
void sy_entry_write_summary(sy_buffer *out, const sy_entry *self, int64_t now);

/* Replies with the summary of one of the caller's entries, and says where it is. */
bool sy_request_acknowledge(sy_course_request *request, sy_database *database, int64_t id,
                            bool is_job);

#endif
