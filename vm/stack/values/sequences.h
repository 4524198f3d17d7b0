/* Joining, repeating and cutting lists and strings. Each is charged by its result's size, and a
 * list that it makes has the mode of its first operand. */
#ifndef SY_STACK_VALUES_SEQUENCES_H
#define SY_STACK_VALUES_SEQUENCES_H

#include "vm/stack/values/runtime.h"

sy_status sy_list_concatenate(sy_runtime *runtime, const sy_list *left, const sy_list *right,
                              sy_value *result);

/* The left stack without the right one's items, which must be on its top. */
sy_status sy_stack_subtract(sy_runtime *runtime, const sy_list *left, const sy_list *right,
                            sy_value *result);

/* Of a string, list or stack. */
sy_status sy_repeat(sy_runtime *runtime, sy_value sequence, uint64_t times, sy_value *result);

/* Of a string, list, stack or vector, which must hold that range. */
sy_status sy_slice(sy_runtime *runtime, sy_value sequence, size_t start, size_t count,
                   sy_value *result);

#endif
