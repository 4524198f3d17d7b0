/* Reading a server's JSON for display. What is absent, or of another type, reads as empty. */
#ifndef SY_CLIENT_VALUES_H
#define SY_CLIENT_VALUES_H

#include "client/support/lasting.h"

#include <jansson.h>

/* Takes the reference, and keeps it until the command ends. */
json_t *sy_lasting_json(json_t *value) __attribute__((returns_nonnull));
/* The value as text, in lasting memory. */
sy_bytes sy_json_bytes_of(const json_t *value);

bool sy_has(const json_t *object, const char *name);
double sy_number_at(const json_t *object, const char *name);
/* A string, a number, "yes" for true, or a list of these. Like all that follows, lasting. */
const char *sy_text_at(const json_t *object, const char *name);
/* A time in the user's zone, with that zone's offset. */
const char *sy_time_at(const json_t *object, const char *name);
/* As in "1 test" and "2 tests". */
const char *sy_counted(double count, const char *noun);

/* Runs the statement that follows with `variable` set to each item of an array. */
#define SY_EACH_ITEM(variable, array) \
    for (size_t each_##variable = 0;  \
         ((variable) = json_array_get(array, each_##variable)) != NULL; each_##variable++)

#endif
