/* Holds real replies to openapi.yaml.
 *
 * It is stricter than JSON Schema in two ways: a member that the schema does not mention is a
 * fault, and so is a keyword that this checker does not know. */
#pragma once

#include "tests/support/http.h"

/* The repository's openapi.yaml. */
json_t *sy_openapi_document(void);

/* Follows names and indexes, parted by the separator. NULL if there is no such value. */
json_t *sy_test_json_at(json_t *value, const char *path, char separator);

/* Each returns NULL, or what is wrong, which is valid until the next call. */
const char *sy_openapi_value_fault(json_t *schema, json_t *value);
const char *sy_openapi_reply_fault(const char *method, const char *target, sy_test_reply reply);
