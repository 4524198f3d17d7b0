/* The stored queue. Each function is part of a transaction.
 *
 * Only the first few entries of each account have a turn, and the next gets one when one of them
 * ends. Servers claim by turn, so accounts are served in rotation however long a backlog is. */
#ifndef SY_SERVER_BACKLOG_H
#define SY_SERVER_BACKLOG_H

#include "server/course/record.h"
#include "server/course/stored_problem.h"

/* An account's backlog in one of these does not hold up its work in another. */
typedef enum { SY_BACKLOG_SUBMISSIONS, SY_BACKLOG_JOBS, SY_BACKLOG_REJUDGED } sy_backlog_lane;

typedef struct {
    bool exists; /* It may have been removed since its token was checked. */
    sy_identity identity;
    int64_t rate_clock; /* in microseconds: when the account will have its whole allowance back */
    int64_t submission_bytes;
    int64_t job_bytes;
} sy_locked_account;

/* Must come before any change to the account's entries. */
sy_locked_account sy_account_lock(sy_database *database, int64_t account);

void sy_backlog_add(sy_operation *operation, sy_database *database, sy_identity owner,
                    sy_backlog_lane lane, int64_t entry);
/* Queues every submission to the problem again, and returns the rejudge's id. */
int64_t sy_backlog_rejudge(sy_operation *operation, sy_database *database,
                           const sy_stored_problem *problem);

typedef struct {
    int64_t entry;
    int64_t fence; /* random; 0 overrides whatever claim there is */
    int64_t account;
    int64_t problem; /* 0 for a job */
    int64_t revision;
    sy_language language;
    size_t request_bytes;
} sy_claim;

/* Returns how many it found. */
size_t sy_backlog_claim(sy_database *database, int64_t lease_ms, sy_claim *claims, size_t limit);
/* False if the claim has been lost. A lease that ends at 0 gives the entry back. */
bool sy_backlog_set_lease(sy_database *database, const sy_claim *claim, int64_t until);

/* Stores the result, unless the claim has been lost. */
void sy_backlog_finish(sy_operation *operation, sy_database *database, const sy_claim *claim,
                       const sy_record *record);

/* False if the locked account has no such finished job. */
bool sy_job_remove(sy_database *database, int64_t account, int64_t entry);
/* Removes some, and returns whether there were any. */
bool sy_jobs_expire(sy_database *database);

#endif
