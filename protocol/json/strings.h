/* Takes long strings past jansson's lexer, which makes several calls for each byte. Sources, inputs
 * and outputs are nearly all of our JSON, and lexing them took longer than running the program.
 *
 * jansson still judges the whole syntax. A string is only lifted if it is plainly valid; one with a
 * surrogate or any fault stays where it is. */
#ifndef SY_PROTOCOL_JSON_STRINGS_H
#define SY_PROTOCOL_JSON_STRINGS_H

#include "protocol/base/buffer.h"

#include <jansson.h>

#define SY_LONG_JSON_STRING_BYTES 128

/* Starts zeroed. */
typedef struct {
    sy_buffer rest;    /* the text with "" for each lifted string, unless there is none */
    sy_buffer decoded; /* their bytes, one after another */
    sy_buffer places;  /* which of the document's string values each one is, and its length */
} sy_lifted_strings;

/* Where the string that opens at this quotation mark closes, or else the last byte. */
const char *sy_json_closing_quote(const char *quote, const char *end);

/* Both return false when memory ran out. The root must have been parsed from the rest. */
bool sy_json_lift_strings(sy_bytes text, sy_lifted_strings *lifted);
bool sy_json_restore_strings(json_t *root, const sy_lifted_strings *lifted);
void sy_lifted_strings_free(sy_lifted_strings *lifted);

#endif
