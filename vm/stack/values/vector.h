/* Vectors: arrays of floats with a fixed length. See runtime.h for ownership and threads. */
#pragma once

#include "vm/stack/values/operators.h"

SY_INLINE bool sy_is_vector(sy_value value) {
    return sy_is_other(value, SY_TYPE_VECTOR);
}

/* Makes a vector of the items, and fails unless they are all numbers. It charges nothing. */
sy_status sy_vector_make_from(sy_runtime *runtime, const sy_value *items, size_t count,
                              sy_value *result);

/* Makes a vector from items that lie inside a rooted vector, and charges by size. */
sy_status sy_vector_copy(sy_runtime *runtime, const double *items, size_t count, sy_value *result);

/* Applies ADD, SUB, MUL or DIV, with a number or another vector on the right. */
sy_status sy_vector_arithmetic(sy_runtime *runtime, sy_opcode opcode, const sy_vector *left,
                               sy_value right, sy_value *result);

sy_status sy_vector_refuse_item(sy_runtime *runtime, sy_value item);
