/* POST /v1/run and POST /v1/compile: one job each. */
#include "server/api/call.h"

typedef struct {
    sy_call call;
    sy_program program;
    sy_task task;
    sy_job job;
} job_call;

static bool read_run(sy_call *call) {
    job_call *self = (job_call *)call;
    sy_run_request request = {0};
    bool read = sy_run_request_read(&call->body, &call->api->open_ceilings, &request);
    self->program = request.program;
    self->job.kind = SY_JOB_RUN;
    self->job.settings = request.settings;
    return read;
}

static bool read_compile(sy_call *call) {
    job_call *self = (job_call *)call;
    self->job.kind = SY_JOB_COMPILE;
    self->job.settings = sy_default_run_settings(&call->api->open_ceilings);
    return sy_compile_request_read(&call->body, &self->program);
}

static void on_job_ended(sy_job *job) {
    job_call *self = SY_CONTAINER(job, job_call, job);
    size_t event_bytes = job->reply.result.gc.event_count * sizeof(sy_gc_event);
    sy_task_close(&self->task);
    sy_call_reply(&self->call, 200, job->received_bytes + event_bytes);
}

static void start(sy_call *call) {
    job_call *self = (job_call *)call;
    sy_caller_key caller = sy_api_caller_of(call->exchange->peer);
    if (!sy_task_open(&self->task, call->api->pool, &caller, &self->program, 1, &call->problem)) {
        sy_call_refuse(call);
        return;
    }
    self->job.on_ended = on_job_ended;
    sy_job_submit(&self->job, &self->task);
}

static void abandon(sy_call *call) {
    sy_job_cancel(&((job_call *)call)->job);
}

static void write_run(const sy_call *call, sy_buffer *out) {
    sy_run_reply_write_json(out, &((const job_call *)call)->job.reply);
}

static void write_compile(const sy_call *call, sy_buffer *out) {
    sy_compile_reply reply = sy_job_compile_reply(&((const job_call *)call)->job);
    sy_compile_reply_write_json(out, &reply);
}

static void release(sy_call *call) {
    sy_job_free_results(&((job_call *)call)->job);
}

void sy_handle_run(sy_exchange *exchange) {
    static const sy_call_steps steps = {sizeof(job_call), read_run,  start,
                                        abandon,          write_run, release};
    sy_call_begin(exchange, &steps);
}

void sy_handle_compile(sy_exchange *exchange) {
    static const sy_call_steps steps = {sizeof(job_call), read_compile,  start,
                                        abandon,          write_compile, release};
    sy_call_begin(exchange, &steps);
}
