/* A stored problem's summary in words. */
#ifndef SY_CLIENT_RULES_H
#define SY_CLIENT_RULES_H

#include "client/course/values.h"

/* A line for its title and tests, and one for each rule. */
void sy_append_rules(sy_buffer *out, const json_t *problem);

#endif
