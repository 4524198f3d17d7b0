/* Runs whose replies are server-sent events. */
#pragma once

#include "tests/support/http.h"

/* Sends a POST /v1/run that asks for events on a new connection, and returns that. */
int sy_test_begin_stream(const sy_test_server *server, const char *body);
/* Waits until the text is among what has arrived, and leaves it all unread. */
void sy_test_await_text(int connection, const char *text);

/* Valid until the next stream is finished. */
typedef struct {
    const char *order;  /* o, e, g, p or r for each run of stdout, stderr, gc, progress or result */
    sy_bytes output[2]; /* the exact bytes, with a NUL after them */
    size_t encoded_pieces;
    json_t *collections;
    uint64_t progress;      /* the count in the last progress event */
    size_t progress_stdout; /* the bytes of stdout that came before that event */
    sy_test_reply result;   /* with the head of the whole reply */
} sy_test_events;

/* Receives the reply, holds each event to openapi.yaml and closes the connection. */
sy_test_events sy_test_finish_stream(int connection);
