/* POST /v1/run and POST /v1/compile: one job each. */
#include "server/api/job_call.h"

bool sy_job_call_read_run(sy_call *call) {
    sy_job_call *self = (sy_job_call *)call;
    sy_run_request request = {0};
    bool read = sy_run_request_read(&call->body, sy_api_ceilings(call->exchange), &request);
    self->program = request.program;
    self->job.kind = SY_JOB_RUN;
    self->job.settings = request.settings;
    return read;
}

static bool read_compile_query(sy_job_call *self) {
    sy_buffer value = {0};
    bool is_given = sy_http_query_parameter(self->call.exchange, "bytecode", &value);
    self->omits_bytecode = sy_bytes_equal(sy_buffer_bytes(&value), "false");
    bool read =
        !is_given || self->omits_bytecode || sy_bytes_equal(sy_buffer_bytes(&value), "true");
    sy_buffer_free(&value);
    return read || sy_refuse(&self->call.refusal, 400, "`bytecode` must be true or false.");
}

static bool read_compile(sy_call *call) {
    sy_job_call *self = (sy_job_call *)call;
    self->job.kind = SY_JOB_COMPILE;
    bool read = sy_compile_request_read(&call->body, &self->program) && read_compile_query(self);
    self->job.settings = sy_default_run_settings(
        sy_default_limits(sy_api_ceilings(call->exchange), self->program.language));
    return read;
}

static void on_job_ended(sy_job *job) {
    sy_job_call *self = SY_CONTAINER(job, sy_job_call, job);
    sy_task_close(&self->task);
    self->call.exchange->outcome = sy_status_name(job->reply.result.status);
    if (self->on_ended != NULL) {
        self->on_ended(&self->call);
    } else {
        sy_call_reply(&self->call, 200, sy_job_held_bytes(job));
    }
}

bool sy_job_call_submit(sy_job_call *self) {
    sy_call *call = &self->call;
    sy_caller_key caller = sy_api_caller(call->exchange);
    if (!sy_task_open(&self->task, call->api->pool, &caller, &self->program, 1, &call->refusal)) {
        sy_call_refuse(call);
        return false;
    }
    self->job.on_ended = on_job_ended;
    sy_job_submit(&self->job, &self->task);
    return true;
}

void sy_job_call_start(sy_call *call) {
    sy_job_call_submit((sy_job_call *)call);
}

void sy_job_call_abandon(sy_call *call) {
    sy_job_cancel(&((sy_job_call *)call)->job);
}

static void write_run(const sy_call *call, sy_buffer *out) {
    sy_run_reply_write_json(out, &((const sy_job_call *)call)->job.reply);
}

static void write_compile(const sy_call *call, sy_buffer *out) {
    const sy_job_call *self = (const sy_job_call *)call;
    sy_compile_reply reply = sy_job_compile_reply(&self->job);
    if (self->omits_bytecode) {
        reply.bytecode = (sy_buffer){0};
    }
    sy_compile_reply_write_json(out, &reply);
}

void sy_job_call_release(sy_call *call) {
    sy_job_free_results(&((sy_job_call *)call)->job);
}

void sy_handle_run(sy_exchange *exchange) {
    static const sy_call_steps steps = {sizeof(sy_job_call), sy_job_call_read_run,
                                        sy_job_call_start,   sy_job_call_abandon,
                                        write_run,           sy_job_call_release};
    if (sy_http_prefers(exchange, "accept", "text/event-stream", "application/json")) {
        sy_handle_streamed_run(exchange);
    } else {
        sy_call_begin(exchange, &steps);
    }
}

void sy_handle_compile(sy_exchange *exchange) {
    static const sy_call_steps steps = {sizeof(sy_job_call), read_compile,  sy_job_call_start,
                                        sy_job_call_abandon, write_compile, sy_job_call_release};
    sy_call_begin(exchange, &steps);
}
