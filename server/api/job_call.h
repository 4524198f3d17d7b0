/* A call whose work is a single job. The routes that run or compile one program share it, and
 * differ only in how they read the request and write the reply. call.h says which thread runs each
 * step. */
#pragma once

#include "server/api/call.h"

typedef struct {
    sy_call call;
    sy_program program;
    sy_task task;
    sy_job job;
    /* If set, takes the place of the usual reply once the job has ended. */
    void (*on_ended)(sy_call *call);
    bool omits_bytecode; /* from the reply to /v1/compile */
} sy_job_call;

/* These are steps for a sy_call_steps. */
bool sy_job_call_read_run(sy_call *call);
void sy_job_call_start(sy_call *call);
void sy_job_call_abandon(sy_call *call);
void sy_job_call_release(sy_call *call);

/* Queues the job. Returns false if the call was refused, which has ended it. */
bool sy_job_call_submit(sy_job_call *self);

/* POST /v1/run, answered with server-sent events. */
sy_handler sy_handle_streamed_run;
