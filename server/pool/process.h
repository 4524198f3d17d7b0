/* A worker's process and pipes, as frames in and out. */
#ifndef SY_SERVER_PROCESS_H
#define SY_SERVER_PROCESS_H

#include "server/base/budget.h"
#include "server/worker/frames.h"

#include <uv.h>

typedef struct sy_process sy_process;

typedef struct {
    void *owner;
    /* Returning false says that the frame makes no sense, and on_lost follows. */
    bool (*on_frame)(void *owner, const sy_frame *frame);
    /* Nothing more will come. The owner destroys the process. */
    void (*on_lost)(void *owner, const char *reason);
} sy_process_events;

/* Returns a libuv error, or 0. */
int sy_process_start(uv_loop_t *loop, const char *executable, uint64_t address_space_bytes,
                     const sy_process_events *events, sy_process **process);

int sy_process_id(const sy_process *process);

/* Sends the frames and leaves the buffer empty. If that fails, on_lost follows in its own time. */
void sy_process_send(sy_process *process, sy_buffer *frames, sy_budget *budget);
/* Sends the bytes from where they are. They must last until the next event, or until the process is
 * destroyed. */
void sy_process_lend(sy_process *process, sy_bytes bytes);

/* Kills it. No event follows, and it frees itself once it is reaped. */
void sy_process_destroy(sy_process *process);

#endif
