/* Reads the items and lengths of containers and strings. sy_set_index is declared in operators.h.
 * The rules in runtime.h apply. */
#ifndef SY_STACK_VALUES_INDEXING_H
#define SY_STACK_VALUES_INDEXING_H

#include "vm/stack/values/operators.h"

sy_status sy_get_index(sy_runtime *runtime, sy_value container, sy_value index, sy_value *result);

/* The types that have a length, as error messages list them. */
#define SY_TYPES_WITH_LENGTH "a list, stack, vector, string or map"

/* Returns false if the value has no length. */
bool sy_length(const sy_runtime *runtime, sy_value value, sy_value *result);

#endif
