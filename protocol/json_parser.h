/* Turns a stranger's text into a jansson document, in bounded time and memory. */
#ifndef SY_PROTOCOL_JSON_PARSER_H
#define SY_PROTOCOL_JSON_PARSER_H

#include "protocol/problem.h"

#include <jansson.h>

/* jansson spends over 200 bytes on the two of "{}", so a body's size alone is no bound. */
#define SY_MAXIMUM_JSON_VALUES 50000

#define SY_JSON_FLAGS (JSON_DECODE_ANY | JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES)

/* Once, before any thread starts. Parsing is then safe when memory runs out. */
void sy_json_prepare(void);

/* The caller releases the result with json_decref. NULL comes with a problem. */
json_t *sy_json_parse(sy_bytes text, size_t maximum_values, sy_problem *problem);

#endif
