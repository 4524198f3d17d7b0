/* The workers, and the queue in front of them.
 *
 * A task is one program on behalf of one caller, and a job is one run of it. Callers take turns job
 * by job, and so do the tasks of one caller. Runs are deterministic, so the pool may stop a job and
 * start it again later; the owner sees only the last attempt. */
#ifndef SY_SERVER_POOL_H
#define SY_SERVER_POOL_H

#include "server/base/budget.h"
#include "server/base/list.h"
#include "server/worker/frames.h"

#include <uv.h>

typedef struct sy_pool sy_pool;
typedef struct sy_caller sy_caller;
typedef struct sy_job sy_job;
typedef struct sy_compilation sy_compilation;

/* How long a job is known to take. Each lane leaves a worker for the ones before it. */
typedef enum { SY_LANE_QUICK, SY_LANE_MEDIUM, SY_LANE_LONG, SY_LANE_COUNT } sy_lane;

/* Compared as bytes, so it starts zeroed. */
typedef struct {
    bool has_token; /* such callers get three turns in four */
    unsigned char identity[16];
} sy_caller_key;

static inline sy_caller_key sy_caller_key_of_account(int64_t account) {
    sy_caller_key key = {.has_token = true};
    memcpy(key.identity, &account, sizeof account);
    return key;
}

/* A place in a round, and the round of what waits in that place. */
typedef struct {
    sy_link link;
    sy_link members;
} sy_turn;

/* Its members are the pool's. */
typedef struct {
    sy_pool *pool;
    sy_caller *caller;
    sy_program program;
    sy_compilation *compilation; /* NULL if it has no compile stage */
    sy_program runnable; /* what workers run: the module once there is one, or else the program */
    uint64_t compile_us; /* what making that module took */
    size_t job_count;
    uint64_t module_id; /* 0 if its module is not worth keeping */
    sy_turn turns[SY_LANE_COUNT];
} sy_task;

struct sy_job {
    /* For the owner to set; the rest starts zeroed. */
    sy_job_kind kind;
    sy_run_settings settings; /* its input is borrowed until the job ends */
    bool counted_clock;
    bool is_secret; /* Its costs stay out of the statistics, which may be shown widely. */
    bool keeps_arrivals;
    void (*on_ended)(sy_job *job);
    /* May be NULL. Called as results arrive, and every so often, but only once the job is sure not
     * to start again, so a short job ends without it. It needs keeps_arrivals, and may cancel. */
    void (*on_progress)(sy_job *job);

    /* Complete when on_ended is called. A compile job's status and errors are in the reply too. */
    sy_run_reply reply;
    sy_buffer compiled[SY_CHANNEL_COUNT - SY_CHANNEL_MODULE];
    sy_buffer arrivals;    /* the sy_channel of each byte of output and each collection, in order */
    sy_buffer collections; /* sy_gc_events, for a job with on_progress */
    struct {
        uint64_t instructions;
        size_t arrivals; /* how many there were at that count */
    } progress;          /* the latest report, if the settings ask for progress */

    /* The pool's. */
    sy_task *task;
    sy_link link;
    enum { SY_JOB_AT_REST, SY_JOB_AWAITING_MODULE, SY_JOB_QUEUED, SY_JOB_SENT, SY_JOB_ENDED } state;
    sy_lane lane;
    struct sy_worker *worker;
    uint64_t submitted_ns;
    uint64_t sent_ns;
    size_t received_bytes; /* of output, or of all that a compile job makes */
    unsigned lost_workers;
    bool cancelled;
};

typedef struct {
    const char *executable; /* run as a worker */
    size_t worker_count;
    size_t processor_count;
    size_t queue_limit; /* jobs admitted at once, running ones included */
    uint64_t watchdog_ms;
    sy_ceilings ceilings;
    sy_budget *budget;
    /* Called once: when every worker is in its sandbox, or when one has said why it cannot be. */
    void (*on_started)(void *context, bool succeeded);
    void *context;
} sy_pool_settings;

/* NULL when memory ran out. */
sy_pool *sy_pool_start(uv_loop_t *loop, const sy_pool_settings *settings);
/* Whether a new job would be taken and some worker could run it. If not, says why. */
bool sy_pool_is_ready(const sy_pool *pool, sy_refusal *refusal);
/* Refuses new tasks from now on. */
void sy_pool_drain(sy_pool *pool);
/* Kills the workers. Every job, present or to come, ends as cancelled. */
void sy_pool_close(sy_pool *pool);
/* Once the loop has ended. */
void sy_pool_free(sy_pool *pool);

/* Admits a task with room for job_count jobs at a time, or fills the problem with a 429 or 503.
 * The source is borrowed until the task is closed. With room for more than one job, it is compiled
 * only once for them all. */
bool sy_task_open(sy_task *task, sy_pool *pool, const sy_caller_key *key, const sy_program *program,
                  size_t job_count, sy_refusal *refusal);
/* Each of its jobs must have ended. */
void sy_task_close(sy_task *task);

/* on_ended is called exactly once, and never from inside one of the functions here. It may submit,
 * cancel, close the task and free the job. */
void sy_job_submit(sy_job *job, sy_task *task);
/* Ends the job soon, as cancelled unless it finishes first. Does nothing to one that has ended. */
void sy_job_cancel(sy_job *job);
/* Frees what the job came back with. */
void sy_job_free_results(sy_job *job);
/* About how much memory that takes. */
size_t sy_job_held_bytes(const sy_job *job);
/* The channel at an offset into job->arrivals, and how many in a row, up to a maximum, share it. */
sy_channel sy_job_next_arrivals(const sy_job *job, size_t offset, size_t maximum, size_t *count);
/* One of the channels from SY_CHANNEL_MODULE on. */
static inline const sy_buffer *sy_job_compiled(const sy_job *job, sy_channel channel) {
    return &job->compiled[channel - SY_CHANNEL_MODULE];
}
/* What a compile job came back with, still owned by the job. */
sy_compile_reply sy_job_compile_reply(const sy_job *job);

#endif
