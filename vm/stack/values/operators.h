/* The complete definition of each operator, for any operands. The interpreter's fast paths handle
 * the commonest operands, and call these for the rest. See runtime.h for ownership and threads. */
#pragma once

#include "vm/stack/bytecode/opcodes.h"
#include "vm/stack/values/runtime.h"

/* Applies any opcode that computes one value from two: arithmetic, bit operations, comparisons and
 * GET_INDEX. */
sy_status sy_binary(sy_runtime *runtime, sy_opcode opcode, sy_value left, sy_value right,
                    sy_value *result);

/* Applies NEG, TO_INT, TO_FLOAT, BIT_NOT, WRAP32 or LEN. */
sy_status sy_unary(sy_runtime *runtime, sy_opcode opcode, sy_value operand, sy_value *result);

sy_status sy_get_index(sy_runtime *runtime, sy_value container, sy_value index, sy_value *result);
sy_status sy_set_index(sy_runtime *runtime, sy_value container, sy_value index, sy_value value);

/* The types that have a length, as error messages list them. */
#define SY_TYPES_WITH_LENGTH "a list, stack, vector, string or map"

/* Returns false if the value has no length. */
bool sy_length(const sy_runtime *runtime, sy_value value, sy_value *result);
