/* One revision of a problem, read once for all the submissions that are being judged on it. */
#ifndef SY_SERVER_EDITION_H
#define SY_SERVER_EDITION_H

#include "protocol/judge/problem.h"
#include "server/course/dispatcher.h"

typedef struct sy_edition {
    sy_link link;
    sy_dispatcher *dispatcher;
    int64_t problem_id;
    int64_t revision;
    size_t users;
    enum { SY_EDITION_UNREAD, SY_EDITION_READING, SY_EDITION_READ } state;
    sy_operation reading;
    sy_fields document;
    size_t bytes;
    sy_judge_problem problem;
    sy_refusal refusal; /* if it has a status, why this server cannot judge on it */
} sy_edition;

/* Counts one more user. NULL when memory ran out. */
sy_edition *sy_edition_use(sy_dispatcher *dispatcher, int64_t problem, int64_t revision);
/* Whether it has been read. If not, the dispatcher is stirred once it has been. */
bool sy_edition_prepare(sy_edition *edition);
void sy_editions_drop_unused(sy_dispatcher *dispatcher);

#endif
