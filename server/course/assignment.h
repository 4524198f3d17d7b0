/* One stored job or submission, from this server's claim on it to its recorded result. */
#ifndef SY_SERVER_ASSIGNMENT_H
#define SY_SERVER_ASSIGNMENT_H

#include "server/course/edition.h"
#include "server/judge/judging.h"

typedef struct {
    sy_link link;
    sy_dispatcher *dispatcher;
    sy_claim claim;
    enum {
        SY_ASSIGNMENT_CLAIMED,
        SY_ASSIGNMENT_LOADING,
        SY_ASSIGNMENT_LOADED,
        SY_ASSIGNMENT_RUNNING,
        SY_ASSIGNMENT_RAN,
        SY_ASSIGNMENT_STORING, /* its result, or that it is given back */
        SY_ASSIGNMENT_OVER,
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
    sy_edition *edition;
    sy_judging judging;
} sy_assignment;

/* When memory has run out, the lease is left to end. */
void sy_assignment_add(sy_dispatcher *dispatcher, const sy_claim *claim);
/* Takes its next step, if it can. The last one frees it. */
void sy_assignment_advance(sy_assignment *assignment);
void sy_assignment_keep_lease(sy_assignment *assignment);
/* Stops it, unless it already has its result. */
void sy_assignment_drop(sy_assignment *assignment);
/* Stops a job, and stores what it has printed and counted so far. */
void sy_assignment_cancel(sy_assignment *assignment);

#endif
