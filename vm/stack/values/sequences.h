/* Joins, repeats and slices lists and strings. Each operation is charged by its result's size, and
 * gives a stack if its first operand is one. See runtime.h for ownership and threads. */
#pragma once

#include "vm/stack/values/runtime.h"

sy_status sy_list_concatenate(sy_runtime *runtime, const sy_list *left, const sy_list *right,
                              sy_value *result);

/* Copies the left stack without the right one's items, which must be on its top. */
sy_status sy_stack_subtract(sy_runtime *runtime, const sy_list *left, const sy_list *right,
                            sy_value *result);

/* The sequence is a string, list or stack. */
sy_status sy_repeat(sy_runtime *runtime, sy_value sequence, uint64_t times, sy_value *result);

/* The sequence is a string, list, stack or vector, and the range must lie within it. */
sy_status sy_slice(sy_runtime *runtime, sy_value sequence, size_t start, size_t count,
                   sy_value *result);
