/* Calls jansson's parser so that it survives a failed allocation. Left to itself, version 2.14 does
 * not notice when the buffer for a token cannot grow, and then reads past it or aborts. */
#ifndef SY_PROTOCOL_JSON_MEMORY_H
#define SY_PROTOCOL_JSON_MEMORY_H

#include "protocol/base/buffer.h"

#include <jansson.h>

#define SY_JSON_FLAGS (JSON_DECODE_ANY | JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES)

/* Once, before any thread starts. */
void sy_json_prepare(void);

/* NULL with no message in the error means that memory ran out. */
json_t *sy_json_load(sy_bytes text, json_error_t *error);

#endif
