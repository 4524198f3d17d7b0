/* Turns a stranger's text into a jansson document, in bounded time and memory. */
#ifndef SY_PROTOCOL_JSON_PARSER_H
#define SY_PROTOCOL_JSON_PARSER_H

#include "protocol/json/memory.h"
#include "protocol/json/refusal.h"

/* jansson spends over 200 bytes on the two of "{}", so a body's size alone is no bound. */
#define SY_MAXIMUM_JSON_VALUES 50000

/* The caller releases the result with json_decref. NULL comes with a problem. */
json_t *sy_json_parse(sy_bytes text, size_t maximum_values, sy_refusal *refusal);

#endif
