/* Jobs that wait for a worker. Each lane is a round of callers, each a round of tasks, each a line
 * of jobs; whatever is served goes to the back. */
#ifndef SY_SERVER_QUEUE_H
#define SY_SERVER_QUEUE_H

#include "server/pool/pool.h"

struct sy_caller {
    sy_caller_key key; /* first, since the tree compares callers as keys */
    size_t task_count;
    size_t admitted_jobs;
    sy_turn turns[SY_LANE_COUNT];
};

typedef struct {
    void *callers;                    /* a tsearch tree of those with an open task */
    sy_link rounds[SY_LANE_COUNT][2]; /* by has_token */
    unsigned turns_taken[SY_LANE_COUNT];
    size_t lengths[SY_LANE_COUNT];
} sy_queue;

void sy_queue_init(sy_queue *queue);

/* Sets task->caller. False when memory ran out. */
bool sy_queue_join(sy_queue *queue, sy_task *task, const sy_caller_key *key);
void sy_queue_leave(sy_queue *queue, sy_task *task);

/* A job that is handed back goes first, since it has had no use of its turn. */
void sy_queue_add(sy_queue *queue, sy_job *job, bool goes_first);
void sy_queue_remove(sy_queue *queue, sy_job *job);

/* The job whose turn it is, or NULL. */
sy_job *sy_queue_next(const sy_queue *queue, sy_lane lane);
/* Removes that job, and passes the turn on. */
void sy_queue_take(sy_queue *queue, sy_job *job);

#endif
