/* One revision of a problem, read once for all the submissions that are being judged on it. */
#ifndef SY_SERVER_REVISION_H
#define SY_SERVER_REVISION_H

#include "protocol/judge/problem.h"
#include "server/course/dispatcher.h"

typedef struct sy_revision {
    sy_link link;
    sy_dispatcher *dispatcher;
    int64_t problem_id;
    int64_t number;
    size_t users;
    enum { SY_REVISION_UNREAD, SY_REVISION_READING, SY_REVISION_READ } state;
    sy_operation reading;
    sy_fields document;
    size_t bytes;
    sy_judge_problem problem;
    sy_refusal refusal; /* if it has a status, why this server cannot judge on it */
} sy_revision;

/* Counts one more user. NULL when memory ran out. */
sy_revision *sy_revision_use(sy_dispatcher *dispatcher, int64_t problem, int64_t number);
/* Whether it has been read. If not, the dispatcher is stirred once it has been. */
bool sy_revision_prepare(sy_revision *revision);
void sy_revisions_drop_unused(sy_dispatcher *dispatcher);

#endif
