#include "server/base/offload.h"

static void on_thread(uv_work_t *request) {
    sy_offload *offload = request->data;
    offload->work(offload);
}

static void on_loop(uv_work_t *request, int status) {
    (void)status; /* It reports only uv_cancel, which nothing calls. */
    sy_offload *offload = request->data;
    offload->then(offload);
}

static void do_nothing(uv_work_t *request) {
    (void)request;
}

void sy_offload_start_threads(uv_loop_t *loop) {
    static uv_work_t request;
    uv_queue_work(loop, &request, do_nothing, NULL);
}

void sy_offload_run(uv_loop_t *loop, sy_offload *offload, size_t bytes, sy_offload_step *work,
                    sy_offload_step *then) {
    if (bytes <= SY_INLINE_WORK_BYTES) {
        work(offload);
        then(offload);
        return;
    }
    offload->request.data = offload;
    offload->work = work;
    offload->then = then;
    uv_queue_work(loop, &offload->request, on_thread, on_loop);
}
