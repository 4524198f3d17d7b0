/* Reading containers and strings. sy_set_index is declared with the other operators. */
#ifndef SY_STACK_VALUES_INDEXING_H
#define SY_STACK_VALUES_INDEXING_H

#include "vm/stack/values/operators.h"

sy_status sy_get_index(sy_runtime *runtime, sy_value container, sy_value index, sy_value *result);

/* What has a length, as messages say it. */
#define SY_TYPES_WITH_LENGTH "a list, stack, vector, string or map"

/* False if the value has no length. */
bool sy_length(const sy_runtime *runtime, sy_value value, sy_value *result);

#endif
