/* Describes a stored problem's rules in words, for `problem push` and `problem show`. */
#ifndef SY_CLIENT_RULES_H
#define SY_CLIENT_RULES_H

#include "client/course/values.h"

/* Appends a line with the problem's title, and a line for each rule. */
void sy_append_rules(sy_buffer *out, const json_t *problem);

#endif
