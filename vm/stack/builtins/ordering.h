/* The order that sort, sortBy, compare and the heap builtins share. Numbers are ordered by value,
 * strings by their bytes, and lists item by item. Nothing here allocates. */
#pragma once

#include "vm/stack/builtins/call.h"
#include "vm/stack/values/comparison.h"

/* Charges for each pair of values that it looks at. It fails, in the builtin's name, at a pair that
 * is not two numbers, two strings or two lists. */
sy_status sy_order_values(const sy_builtin_call *call, sy_value left, sy_value right,
                          sy_order *order);

/* Checks the arguments of a call of sortBy, before the interpreter runs its key function. */
sy_status sy_check_sort_by(sy_context *context, const sy_value *arguments);
