/* A program's two output streams. They share one limit and one buffer, which keeps their order. */
#pragma once

#include "vm/support/base.h"

#define SY_OUTPUT_BUFFER_BYTES 16384

typedef struct {
    uint64_t left;         /* of limits.output_bytes */
    uint64_t stdout_bytes; /* written so far, buffered ones included */
    sy_stream stream;      /* whose bytes are in the buffer */
    size_t length;
    char buffer[SY_OUTPUT_BUFFER_BYTES]; /* last, since it need not be cleared */
} sy_output;

/* Writes as much of the text as the limit allows, and charges nothing. Returns SY_OUTPUT_LIMIT if
 * that was not all of it, and SY_CANCELLED if the host refused it. */
sy_status sy_output_write(sy_execution *execution, sy_stream stream, sy_text text);

/* Hands what is buffered to the host. Returns SY_CANCELLED if the host refuses it. */
sy_status sy_output_flush(sy_execution *execution);
