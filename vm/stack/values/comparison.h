/* Compares values for order and for equality. See runtime.h for ownership and threads. */
#pragma once

#include "vm/stack/values/runtime.h"

typedef enum { SY_LESS = -1, SY_EQUAL = 0, SY_GREATER = 1, SY_UNORDERED = 2 } sy_order;

/* The comparison is exact, even between an int and a float. */
sy_order sy_order_numbers(sy_value left, sy_value right);

/* Compares by unsigned bytes, and charges nothing. */
sy_order sy_order_strings(sy_value left, sy_value right);

/* Implements the SAME instruction. */
sy_status sy_same(sy_runtime *runtime, sy_value left, sy_value right, bool *same);

/* Implements the EQ instruction. An object equals itself, even if it holds nan. Cyclic lists are
 * equal if no path through them finds a difference. */
sy_status sy_equal(sy_runtime *runtime, sy_value left, sy_value right, bool *equal);

/* Compares two arrays of items, one by one. The containers that hold them must be rooted. */
sy_status sy_items_equal(sy_runtime *runtime, const sy_value *left, const sy_value *right,
                         size_t count, bool *equal);
