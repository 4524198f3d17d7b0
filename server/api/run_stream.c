/* Answers a run with server-sent events.
 *
 * Output collects in the job, as it does for any run, and is sent from there as fast as the client
 * reads it. So a slow reader never holds up a worker, and the job's output limit bounds what we
 * keep. */
#include "protocol/base/encoding.h"
#include "protocol/json/writer.h"
#include "server/api/job_call.h"

enum {
    /* The most output in one event. */
    PIECE_BYTES = 16 << 10,
    /* The most bytes of events in one write, which is also the most that waits for a slow
     * reader. */
    RUNNING_BATCH_BYTES = 64 << 10,
    ENDED_BATCH_BYTES = 256 << 10,
};

typedef struct {
    sy_job_call base;
    bool lists_collections; /* whether the result lists them too */
    size_t arrivals_passed; /* how far into job.arrivals the events have come */
    size_t passed[2];       /* the bytes of each stream among those */
    size_t sent[2];         /* the same, less the start of a character */
    size_t collections_sent;
    uint64_t progress_sent;
    bool is_complete; /* the result has been written */
} run_stream;

/* ---- Events ---- */

static void begin_event(sy_buffer *out, const char *name) {
    sy_buffer_append_string(out, "event: ");
    sy_buffer_append_string(out, name);
    sy_buffer_append_string(out, "\ndata: ");
}

static void end_event(sy_buffer *out) {
    sy_buffer_append_string(out, "\n\n");
}

static void write_output(run_stream *self, sy_stream stream, bool is_last, sy_buffer *out) {
    sy_bytes all = {self->base.job.reply.output[stream].bytes, self->passed[stream]};
    sy_bytes piece = sy_bytes_after(all, self->sent[stream]);
    piece.length -= is_last ? 0 : sy_utf8_unfinished_length(piece);
    if (piece.length == 0) {
        return;
    }
    self->sent[stream] += piece.length;
    begin_event(out, stream == SY_STDOUT ? "stdout" : "stderr");
    sy_json_open(out, NULL, '{');
    if (!sy_json_text(out, "text", piece)) {
        sy_json_base64(out, "base64", piece);
    }
    sy_json_close(out, '}');
    end_event(out);
}

static void write_next_event(run_stream *self, size_t most_bytes, sy_buffer *out) {
    const sy_job *job = &self->base.job;
    size_t count = 0;
    sy_channel channel = sy_job_next_arrivals(job, self->arrivals_passed, most_bytes, &count);
    if (channel == SY_CHANNEL_COLLECTIONS) {
        const sy_gc_event *events = (const void *)job->collections.bytes;
        self->arrivals_passed++;
        begin_event(out, "gc");
        sy_gc_event_write_json(out, &events[self->collections_sent++]);
        end_event(out);
    } else {
        self->arrivals_passed += count;
        self->passed[channel] += count;
        write_output(self, (sy_stream)channel, false, out);
    }
}

/* Writes one batch of the events for the first `until` arrivals. True if none of them is left. */
static bool write_events(run_stream *self, size_t until, size_t batch_bytes, sy_buffer *out) {
    while (self->arrivals_passed < until && out->length < batch_bytes && !out->failed) {
        write_next_event(self, MIN(until - self->arrivals_passed, PIECE_BYTES), out);
    }
    return self->arrivals_passed >= until;
}

static void write_progress(run_stream *self, sy_buffer *out) {
    self->progress_sent = self->base.job.progress.instructions;
    begin_event(out, "progress");
    sy_json_open(out, NULL, '{');
    sy_json_number(out, "instructions", self->progress_sent);
    sy_json_close(out, '}');
    end_event(out);
}

static void write_result(run_stream *self, sy_buffer *out) {
    write_output(self, SY_STDOUT, true, out);
    write_output(self, SY_STDERR, true, out);
    sy_run_reply rest = self->base.job.reply; /* only borrowed */
    rest.output[SY_STDOUT].length = rest.output[SY_STDERR].length = 0;
    if (!self->lists_collections) {
        rest.result.gc.event_count = rest.result.gc.events_omitted = 0;
    }
    begin_event(out, "result");
    sy_run_reply_write_json(out, &rest);
    end_event(out);
}

/* ---- While the job runs ---- */

static void send_new_events(sy_exchange *exchange) {
    run_stream *self = exchange->data;
    if (sy_http_unsent_bytes(exchange) > 0) {
        return;
    }
    const sy_job *job = &self->base.job;
    /* Output stops at the count last reported, so a reader who hangs up has both for one moment. */
    size_t until = job->settings.progress ? job->progress.arrivals : job->arrivals.length;
    if (write_events(self, until, RUNNING_BATCH_BYTES, &exchange->reply) &&
        job->progress.instructions > self->progress_sent) {
        write_progress(self, &exchange->reply);
    }
    if (exchange->reply.length > 0 || exchange->reply.failed) {
        sy_http_stream_flush(exchange);
    }
}

static void send_heartbeat(sy_exchange *exchange) {
    sy_buffer_append_string(&exchange->reply, ": running\n\n");
    sy_http_stream_flush(exchange);
}

static void on_progress(sy_job *job) {
    sy_exchange *exchange = SY_CONTAINER(job, sy_job_call, job)->call.exchange;
    exchange->on_drained = send_new_events;
    send_new_events(exchange);
}

/* ---- After the job has ended, when any thread may read its results ---- */

static void continue_ending(sy_exchange *exchange);

static void write_batch(sy_offload *offload) {
    run_stream *self = SY_CONTAINER(offload, run_stream, base.call.offload);
    sy_buffer *out = &self->base.call.exchange->reply;
    self->is_complete =
        write_events(self, self->base.job.arrivals.length, ENDED_BATCH_BYTES, out) || out->failed;
    if (self->is_complete) {
        write_result(self, out);
    }
}

static void send_batch(sy_offload *offload) {
    run_stream *self = SY_CONTAINER(offload, run_stream, base.call.offload);
    sy_exchange *exchange = self->base.call.exchange;
    if (self->is_complete) {
        sy_http_stream_end(sy_call_release(&self->base.call));
    } else {
        sy_http_stream_flush(exchange);
        continue_ending(exchange);
    }
}

static void continue_ending(sy_exchange *exchange) {
    run_stream *self = exchange->data;
    sy_call *call = &self->base.call;
    exchange->on_drained = sy_http_unsent_bytes(exchange) > 0 ? continue_ending : NULL;
    if (exchange->on_drained == NULL) {
        sy_offload_run(call->api->loop, &call->offload, sy_job_held_bytes(&self->base.job),
                       write_batch, send_batch);
    }
}

static void on_ended(sy_call *call) {
    run_stream *self = (run_stream *)call;
    sy_job *job = &self->base.job;
    size_t held_bytes = sy_job_held_bytes(job);
    call->exchange->on_abandoned = call->exchange->on_silence = NULL;
    if (held_bytes > SY_INLINE_WORK_BYTES && !sy_http_charge(call->exchange, held_bytes)) {
        sy_job_free_results(job);
        self->arrivals_passed = 0;
        memset(self->passed, 0, sizeof self->passed);
        memset(self->sent, 0, sizeof self->sent);
        sy_run_reply_fail(&job->reply, SY_INTERNAL_ERROR,
                          "The server has no memory for the rest of this run's results.");
    }
    continue_ending(call->exchange);
}

/* ---- Starting ---- */

/* A stream carries the collections unless the request declines them. */
static bool read_request(sy_call *call) {
    run_stream *self = (run_stream *)call;
    sy_gc_options *gc = &self->base.job.settings.gc;
    if (!sy_job_call_read_run(call)) {
        return false;
    }
    self->lists_collections = gc->events;
    gc->events = !json_is_false(json_object_get(sy_fields_get(&call->body, "gc"), "events"));
    return true;
}

static void start(sy_call *call) {
    run_stream *self = (run_stream *)call;
    self->base.on_ended = on_ended;
    self->base.job.keeps_arrivals = true;
    self->base.job.on_progress = on_progress;
    if (sy_job_call_submit(&self->base)) {
        call->exchange->on_silence = send_heartbeat;
        sy_http_add_header(call->exchange, "Cache-Control", "no-store");
        sy_http_add_header(call->exchange, "X-Accel-Buffering", "no"); /* for nginx */
        sy_http_stream_begin(call->exchange, 200, "text/event-stream");
    }
}

void sy_handle_streamed_run(sy_exchange *exchange) {
    static const sy_call_steps steps = {.size = sizeof(run_stream),
                                        .read = read_request,
                                        .start = start,
                                        .abandon = sy_job_call_abandon,
                                        .release = sy_job_call_release};
    sy_call_begin(exchange, &steps);
}
