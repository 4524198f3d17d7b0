/* What the integer operations and conditions give. The interpreter calls these with constants, so
 * each call folds down to one case. */
#pragma once

#include "vm/native/ir.h"

SY_INLINE uint64_t sy_extend(uint64_t value, sy_ir_type type) {
    switch (type) {
    case SY_IR_I32:
        return (uint64_t)(int32_t)value;
    case SY_IR_U32:
        return (uint32_t)value;
    case SY_IR_I16:
        return (uint64_t)(int16_t)value;
    case SY_IR_I8:
        return (uint64_t)(int8_t)value;
    default: /* The unsigned loads have extended it already. */
        return value;
    }
}

SY_INLINE uint64_t sy_combine_64(sy_ir_operation operation, uint64_t left, uint64_t right) {
    int64_t signed_left = (int64_t)left;
    int64_t signed_right = (int64_t)right;
    switch (operation) {
    case SY_IR_ADD:
        return left + right;
    case SY_IR_SUBTRACT:
        return left - right;
    case SY_IR_MULTIPLY:
        return left * right;
    case SY_IR_AND:
        return left & right;
    case SY_IR_OR:
        return left | right;
    case SY_IR_XOR:
        return left ^ right;
    case SY_IR_SHIFT_LEFT:
        return left << (right & 63);
    case SY_IR_SHIFT_RIGHT:
        return left >> (right & 63);
    case SY_IR_SHIFT_RIGHT_SIGNED:
        return (uint64_t)(signed_left >> (right & 63));
    case SY_IR_MULTIPLY_HIGH:
        return (uint64_t)((__int128)signed_left * signed_right >> 64);
    case SY_IR_MULTIPLY_HIGH_UNSIGNED:
        return (uint64_t)((unsigned __int128)left * right >> 64);
    case SY_IR_DIVIDE:
        return right == 0           ? UINT64_MAX
               : signed_right == -1 ? 0 - left
                                    : (uint64_t)(signed_left / signed_right);
    case SY_IR_DIVIDE_UNSIGNED:
        return right == 0 ? UINT64_MAX : left / right;
    case SY_IR_REMAINDER:
        return right == 0 ? left : signed_right == -1 ? 0 : (uint64_t)(signed_left % signed_right);
    case SY_IR_REMAINDER_UNSIGNED:
        return right == 0 ? left : left % right;
    default: /* SY_IR_MOVE */
        return right;
    }
}

SY_INLINE uint64_t sy_combine(sy_ir_operation operation, sy_ir_type type, uint64_t left,
                              uint64_t right) {
    if (type == SY_IR_I64) {
        return sy_combine_64(operation, left, right);
    }
    bool is_shift = operation >= SY_IR_SHIFT_LEFT && operation <= SY_IR_SHIFT_RIGHT_SIGNED;
    bool is_unsigned = operation == SY_IR_SHIFT_RIGHT || operation == SY_IR_DIVIDE_UNSIGNED ||
                       operation == SY_IR_REMAINDER_UNSIGNED;
    sy_ir_type operands = is_unsigned ? SY_IR_U32 : SY_IR_I32;
    right = is_shift ? right & 31 : sy_extend(right, operands);
    return sy_extend(sy_combine_64(operation, sy_extend(left, operands), right), SY_IR_I32);
}

SY_INLINE bool sy_is_division(sy_ir_operation operation) {
    return operation >= SY_IR_DIVIDE && operation <= SY_IR_REMAINDER_UNSIGNED;
}

SY_INLINE bool sy_condition_holds(sy_ir_condition condition, uint64_t left, uint64_t right) {
    bool is_opposite = condition & 1;
    switch (condition - is_opposite) {
    case SY_IR_EQUAL:
        return (left == right) != is_opposite;
    case SY_IR_LESS:
        return ((int64_t)left < (int64_t)right) != is_opposite;
    case SY_IR_GREATER:
        return ((int64_t)left > (int64_t)right) != is_opposite;
    case SY_IR_BELOW:
        return (left < right) != is_opposite;
    default:
        return (left > right) != is_opposite;
    }
}

SY_INLINE unsigned sy_size_of(sy_ir_type type) {
    static const uint8_t sizes[] = {
        [SY_IR_I64] = 8, [SY_IR_I32] = 4, [SY_IR_U32] = 4, [SY_IR_I16] = 2, [SY_IR_U16] = 2,
        [SY_IR_I8] = 1,  [SY_IR_U8] = 1,  [SY_IR_F64] = 8, [SY_IR_F32] = 4};
    return sizes[type];
}
