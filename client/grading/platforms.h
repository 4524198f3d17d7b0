/* The readers of each learning platform's file names, for student_names.c alone. Each sy_read_
 * function fills in the owners of the nodes that its platform named, and skips any node whose owner
 * another platform has already given. */
#pragma once

#include "client/grading/student_names.h"

#define SY_DIGITS "0123456789"

void sy_read_canvas_names(sy_pointers nodes, sy_owner *owners);
void sy_read_blackboard_names(sy_pointers nodes, sy_owner *owners);

bool sy_is_blackboard_name(const char *name);

/* Returns what follows "_DIGITS_", or NULL if the text does not start that way. */
static inline const char *sy_after_number(const char *text) {
    size_t digits = *text == '_' ? strspn(text + 1, SY_DIGITS) : 0;
    return digits > 0 && text[digits + 1] == '_' ? text + digits + 2 : NULL;
}
