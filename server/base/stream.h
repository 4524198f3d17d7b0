/* Reads and writes libuv streams, without allocating in the usual case. Only the event loop's
 * thread calls this. */
#pragma once

#include "protocol/base/buffer.h"
#include "server/base/budget.h"

#include <uv.h>

/* A uv_alloc_cb. Every stream reads into the same memory, and copies what it must keep. */
void sy_stream_lend_buffer(uv_handle_t *handle, size_t suggested_size, uv_buf_t *buffer);

typedef void sy_stream_sent(uv_stream_t *stream, int status);

/* Sends first and then second, and leaves both empty. What the system does not take at once is
 * queued and charged to the budget, and only then is on_sent, if not NULL, called later.
 * Returns a libuv error, or 0. */
int sy_stream_send(uv_stream_t *stream, sy_buffer *first, sy_buffer *second, sy_budget *budget,
                   sy_stream_sent *on_sent);
