/* Runs work at once if it is small, and on libuv's thread pool if it is large, so that it never
 * holds up the event loop for long. The loop's thread calls this, and the caller owns the
 * sy_offload. */
#pragma once

#include <uv.h>

/* The most bytes of JSON that the loop's own thread reads or writes in one go. */
#define SY_INLINE_WORK_BYTES ((size_t)16 << 10)

typedef struct sy_offload sy_offload;
typedef void sy_offload_step(sy_offload *offload);

struct sy_offload {
    uv_work_t request;
    sy_offload_step *work;
    sy_offload_step *then;
};

/* Call this once, at start-up. Otherwise libuv starts its threads at the first large request, and
 * aborts the server if it cannot. */
void sy_offload_start_threads(uv_loop_t *loop);

/* Calls work, perhaps on another thread, and then `then` on the loop's, which may free *offload. */
void sy_offload_run(uv_loop_t *loop, sy_offload *offload, size_t bytes, sy_offload_step *work,
                    sy_offload_step *then);
