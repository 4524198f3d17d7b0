/* One stored job or submission, from this server's claim on it to its recorded result. */
#ifndef SY_SERVER_CLAIMED_WORK_H
#define SY_SERVER_CLAIMED_WORK_H

#include "server/course/revision.h"
#include "server/judge/judging.h"

typedef struct {
    sy_link link;
    sy_dispatcher *dispatcher;
    sy_claim claim;
    enum {
        SY_WORK_CLAIMED,
        SY_WORK_LOADING,
        SY_WORK_LOADED,
        SY_WORK_RUNNING,
        SY_WORK_RAN,
        SY_WORK_STORING, /* its result, or that it is given back */
        SY_WORK_OVER,
    } state;
    bool is_dropped;   /* It is to be given back, if it is still ours. */
    bool is_cancelled; /* It is a job, and its result is to be stored as it stands. */
    sy_operation operation;
    size_t held_bytes;
    sy_refusal refusal; /* if it has a status, why this server cannot run it */

    sy_operation renewal;
    bool is_renewing;
    uint64_t renewed_at;

    /* A job's. */
    sy_fields request;
    sy_program program;
    sy_task task;
    sy_job job;

    /* A submission's. */
    sy_buffer source;
    sy_revision *revision;
    sy_judging judging;
} sy_claimed_work;

/* When memory has run out, the lease is left to end. */
void sy_work_add(sy_dispatcher *dispatcher, const sy_claim *claim);
/* Takes its next step, if it can. The last one frees it. */
void sy_work_advance(sy_claimed_work *work);
void sy_work_keep_lease(sy_claimed_work *work);
/* Stops it, unless it already has its result. */
void sy_work_drop(sy_claimed_work *work);
/* Stops a job, and stores what it has printed and counted so far. */
void sy_work_cancel(sy_claimed_work *work);

#endif
