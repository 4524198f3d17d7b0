/* The compile stage. A task with several jobs has its source compiled once, in a worker, before any
 * of them runs. The jobs wait here, and are then queued to run the module that came of it. The
 * server only holds that module's bytes: each worker verifies them as it loads them. */
#include "server/pool/internal.h"

#include <stdlib.h>

struct sy_compilation {
    enum { NOT_STARTED, UNDER_WAY, DONE } state;
    sy_job build; /* Once the stage is done, this holds its outcome. */
    sy_link waiting;
    size_t charged_bytes;
};

bool sy_compilation_open(sy_task *task) {
    sy_language language = task->program.language;
    task->runnable = task->program;
    /* A lone job is compiled by the worker that runs it, which saves a trip. */
    if (task->job_count == 1 || sy_language_describe(language)->module_language == language) {
        return true;
    }
    task->compilation = calloc(1, sizeof *task->compilation);
    if (task->compilation != NULL) {
        sy_link_init(&task->compilation->waiting);
    }
    return task->compilation != NULL;
}

void sy_compilation_close(sy_task *task) {
    sy_compilation *self = task->compilation;
    if (self != NULL) {
        sy_budget_return(task->pool->settings.budget, self->charged_bytes);
        sy_job_free_results(&self->build);
        free(self);
    }
}

/* Queues the job, or ends it if the source is known not to compile. */
static void release(const sy_compilation *self, sy_job *job) {
    const sy_result *outcome = &self->build.reply.result;
    if (outcome->status == SY_OK || job->cancelled) {
        sy_pool_enqueue(job);
        return;
    }
    job->reply.result.status = outcome->status;
    job->reply.result.exit_code = outcome->exit_code;
    job->reply.compile_us = self->build.reply.compile_us;
    sy_errors_copy(&job->reply.result.errors, &outcome->errors);
    sy_pool_end_job(job->task->pool, job);
}

/* If no module came with the outcome, the jobs go on sending the source. */
static void keep_module(sy_compilation *self, sy_task *task) {
    const sy_buffer *module = sy_job_compiled(&self->build, SY_CHANNEL_MODULE);
    self->charged_bytes = module->length;
    sy_budget_force(task->pool->settings.budget, self->charged_bytes);
    if (module->length > 0 && !module->failed) {
        task->runnable.language = sy_language_describe(task->program.language)->module_language;
        task->runnable.source = sy_buffer_bytes(module);
        task->compile_us = self->build.reply.compile_us;
    }
}

static bool is_wanted(const sy_compilation *self) {
    for (const sy_link *link = self->waiting.next; link != &self->waiting; link = link->next) {
        if (!SY_CONTAINER(link, sy_job, link)->cancelled) {
            return true;
        }
    }
    return false;
}

static void on_built(sy_job *build);

static void start(sy_compilation *self, sy_task *task) {
    sy_job_free_results(&self->build);
    sy_limits limits = sy_default_limits(&task->pool->settings.ceilings, task->program.language);
    self->build = (sy_job){
        .kind = SY_JOB_BUILD, .settings = sy_default_run_settings(limits), .on_ended = on_built};
    self->state = UNDER_WAY;
    sy_job_submit(&self->build, task);
}

static void on_built(sy_job *build) {
    sy_compilation *self = SY_CONTAINER(build, sy_compilation, build);
    sy_task *task = build->task;
    sy_status status = build->reply.result.status;
    if (status == SY_CANCELLED && build->cancelled && !task->pool->is_closed && is_wanted(self)) {
        start(self, task); /* A job came after all the earlier ones had been cancelled. */
        return;
    }
    /* An outcome that is not the source's own doing is not kept, so a later job tries again. */
    self->state = status == SY_CANCELLED || status == SY_INTERNAL_ERROR ? NOT_STARTED : DONE;
    if (status == SY_OK) {
        keep_module(self, task);
    }
    while (!sy_link_is_alone(&self->waiting)) {
        sy_job *job = SY_CONTAINER(self->waiting.next, sy_job, link);
        sy_link_remove(&job->link);
        release(self, job);
    }
}

void sy_compilation_submit(sy_job *job) {
    sy_compilation *self = job->task->compilation;
    if (self->state == DONE) {
        release(self, job);
        return;
    }
    job->state = SY_JOB_AWAITING_MODULE;
    sy_list_put_last(&self->waiting, &job->link);
    if (self->state == NOT_STARTED) {
        start(self, job->task);
    }
}

void sy_compilation_cancel_if_unwanted(sy_compilation *self) {
    if (!is_wanted(self)) {
        sy_job_cancel(&self->build);
    }
}

void sy_compilation_add_warnings(const sy_compilation *self, sy_job *job) {
    sy_errors *warnings = &job->reply.result.warnings;
    if (job->state == SY_JOB_SENT && job->kind == SY_JOB_RUN && warnings->count == 0) {
        sy_errors_copy(warnings, &self->build.reply.result.warnings);
    }
}
