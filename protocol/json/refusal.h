/* The reason that a request was refused. It owns no memory, so it can be copied freely. The server
 * sends it as an RFC 9457 problem document. */
#pragma once

#include "protocol/base/buffer.h"

typedef struct {
    int status; /* the HTTP status */
    char detail[320];
    unsigned retry_after; /* seconds, for a 429 or 503 */
} sy_refusal;

/* Fills the refusal and returns false, so that a reader can end with `return sy_refuse(...)`. */
bool sy_refuse(sy_refusal *refusal, int status, const char *format, ...) SY_PRINTF(3);
bool sy_refuse_for_memory(sy_refusal *refusal);
