/* Reads the files and arguments of a Piston request. Any thread may call this. */
#pragma once

#include "server/piston/piston.h"

/* Returns an object's member if it is a string, and otherwise bytes that are NULL. */
static inline sy_bytes sy_piston_text(const json_t *object, const char *name) {
    const json_t *string = json_object_get(object, name);
    return (sy_bytes){json_string_value(string), json_string_length(string)};
}

/* Fills in the rest of a program whose language is set. It borrows from *request. */
bool sy_piston_read_program(const sy_fields *body, sy_piston_request *request, sy_program *program);
