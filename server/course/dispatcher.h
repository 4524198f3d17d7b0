/* Takes work from the stored queue, has it run or judged, and records the results. */
#ifndef SY_SERVER_DISPATCHER_H
#define SY_SERVER_DISPATCHER_H

#include "server/course/backlog.h"
#include "server/judge/judge.h"

enum { SY_CLAIM_BATCH = 64 };

typedef struct {
    sy_budget *budget;
    sy_ceilings ceilings;
    sy_allowances allowances;
    int64_t lease_ms;
    int64_t job_expiry_ms;
} sy_dispatch_settings;

/* Its members are this folder's. */
typedef struct {
    sy_dispatch_settings settings;
    sy_store *store;
    /* Apart from that of /v1/judge, where anyone may run a checker beside the others. */
    sy_judge judge;
    uv_timer_t tick;
    sy_link work; /* in the order that they were claimed */
    size_t work_count;
    size_t work_limit;
    size_t worker_count;
    size_t held_bytes; /* of the budget */
    sy_link revisions;

    bool is_claiming; /* still, since the server is not stopping */
    bool is_closed;
    bool may_have_work;
    bool is_help_wanted; /* by another server, which gets it once a worker here is free */
    bool is_backing_off; /* after a failure, until the next tick */

    sy_operation claiming;
    size_t claims_wanted; /* 0 unless that operation is under way */
    size_t claim_count;
    sy_claim claims[SY_CLAIM_BATCH];

    sy_operation expiring;
    uint64_t expire_at; /* the loop's time; UINT64_MAX while that operation is under way */
    bool found_expired;
} sy_dispatcher;

void sy_dispatcher_start(sy_dispatcher *dispatcher, uv_loop_t *loop, sy_store *store,
                         const sy_dispatch_settings *settings, sy_pool *pool,
                         const sy_pool_settings *pool_settings);
void sy_dispatcher_on_event(sy_dispatcher *dispatcher, sy_store_event event);
/* Moves on whatever can be. */
void sy_dispatcher_start_ready_work(sy_dispatcher *dispatcher);
/* Gives unfinished work back to the queue. It must come before the pool is closed. */
void sy_dispatcher_close(sy_dispatcher *dispatcher);
/* Once the loop has ended. */
void sy_dispatcher_free(sy_dispatcher *dispatcher);

#endif
