/* Reads typed fields of a JSON object. A function that returns false has filled the refusal with a
 * message that names the field. Any thread may read a document that it owns. */
#pragma once

#include "protocol/json/parser.h"

#include <stdint.h>

typedef struct {
    json_t *object;   /* NULL reads as an empty object */
    const char *path; /* put before a field's name in refusals: "" or, say, "limits." */
    sy_refusal *refusal;
} sy_fields;

/* Parses text that holds one object. On success the caller releases fields->object with
 * json_decref; what is read from it is borrowed until then. */
bool sy_fields_parse(sy_fields *fields, sy_bytes text, size_t maximum_values, sy_refusal *refusal);

/* Refuses any field that is not among the names, which end with NULL. */
bool sy_fields_allow(const sy_fields *fields, const char *const *names);
/* Returns NULL for a field that is absent or null. */
json_t *sy_fields_get(const sy_fields *fields, const char *name);
bool sy_fields_require(const sy_fields *fields, const char *name);
/* Refuses with a 400 that reads "`PATH NAME` COMPLAINT". */
bool sy_fields_refuse(const sy_fields *fields, const char *name, const char *format, ...)
    SY_PRINTF(3);

/* Each of these leaves its result as it is when the field is absent or null. */
bool sy_fields_number(const sy_fields *fields, const char *name, uint64_t minimum, uint64_t maximum,
                      uint64_t *value);
/* Reads a number from 0 to the maximum. */
bool sy_fields_real(const sy_fields *fields, const char *name, double maximum, double *value);
bool sy_fields_flag(const sy_fields *fields, const char *name, bool *value);
bool sy_fields_text(const sy_fields *fields, const char *name, sy_bytes *text);
/* The decoded bytes replace the string in the document, so a field can be read this way once. */
bool sy_fields_base64(const sy_fields *fields, const char *name, sy_bytes *bytes);
/* Reads text under one name, or base64 under the other, and refuses both together. */
bool sy_fields_bytes(const sy_fields *fields, const char *text_name, const char *base64_name,
                     sy_bytes *bytes);
/* Reads a string that must be one of `count` choices, and gives its index. */
bool sy_fields_choice(const sy_fields *fields, const char *name, const char *const *choices,
                      size_t count, size_t *index);
bool sy_fields_array(const sy_fields *fields, const char *name, json_t **array);
/* Reads an array of objects. What is put in *items is the caller's even after a failure. */
bool sy_fields_items(const sy_fields *fields, const char *name, size_t item_size,
                     bool (*read_item)(const sy_fields *, void *), void **items, size_t *count);

/* Opens a nested object. This always sets *inner, which borrows the path. */
bool sy_fields_object(const sy_fields *fields, const char *name, const char *path,
                      sy_fields *inner);

/* Opens an object that is an item of an array, and writes its path into `path`. */
#define SY_ITEM_PATH_BYTES 64
bool sy_fields_item(const sy_fields *fields, const char *name, size_t index,
                    char path[SY_ITEM_PATH_BYTES], sy_fields *inner);
