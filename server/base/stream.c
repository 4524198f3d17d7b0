#include "server/base/stream.h"

void sy_stream_lend_buffer(uv_handle_t *handle, size_t suggested_size, uv_buf_t *buffer) {
    static char memory[64 << 10];
    (void)handle;
    (void)suggested_size;
    *buffer = uv_buf_init(memory, sizeof memory);
}

typedef struct {
    uv_write_t request;
    sy_buffer first;
    sy_buffer second;
    sy_budget *budget;
    sy_stream_sent *on_sent;
} queued_write;

static size_t held_bytes(const queued_write *queued) {
    return sizeof *queued + queued->first.length + queued->second.length;
}

static void on_written(uv_write_t *request, int status) {
    queued_write *queued = request->data;
    uv_stream_t *stream = request->handle;
    sy_stream_sent *on_sent = queued->on_sent;
    sy_budget_return(queued->budget, held_bytes(queued));
    sy_buffer_free(&queued->first);
    sy_buffer_free(&queued->second);
    free(queued);
    if (on_sent != NULL) {
        on_sent(stream, status);
    }
}

/* Fills `parts` with what follows the first `skipped` bytes of the two buffers, and counts them. */
static unsigned list_unsent_parts(const sy_buffer *first, const sy_buffer *second, size_t skipped,
                                  uv_buf_t parts[2]) {
    const sy_buffer *buffers[] = {first, second};
    unsigned count = 0;
    for (size_t index = 0; index < 2; index++) {
        const sy_buffer *buffer = buffers[index];
        if (skipped < buffer->length) {
            parts[count++] =
                (uv_buf_t){.base = buffer->bytes + skipped, .len = buffer->length - skipped};
        }
        skipped -= MIN(skipped, buffer->length);
    }
    return count;
}

static int send_or_queue(uv_stream_t *stream, sy_buffer *first, sy_buffer *second,
                         sy_budget *budget, sy_stream_sent *on_sent) {
    uv_buf_t parts[2];
    unsigned count = list_unsent_parts(first, second, 0, parts);
    int written = count == 0 ? 0 : uv_try_write(stream, parts, count);
    if (written < 0 && written != UV_EAGAIN) {
        return written;
    }
    count = list_unsent_parts(first, second, (size_t)MAX(written, 0), parts);
    if (count == 0) {
        return 0;
    }
    queued_write *queued = malloc(sizeof *queued);
    if (queued == NULL) {
        return UV_ENOMEM;
    }
    *queued = (queued_write){{.data = queued}, *first, *second, budget, on_sent};
    int error = uv_write(&queued->request, stream, parts, count, on_written);
    if (error != 0) {
        free(queued);
        return error;
    }
    sy_budget_force(budget, held_bytes(queued));
    *first = *second = (sy_buffer){0};
    return 0;
}

int sy_stream_send(uv_stream_t *stream, sy_buffer *first, sy_buffer *second, sy_budget *budget,
                   sy_stream_sent *on_sent) {
    int error = first->failed || second->failed
                    ? UV_ENOMEM
                    : send_or_queue(stream, first, second, budget, on_sent);
    sy_buffer_clear(first);
    sy_buffer_clear(second);
    return error;
}
