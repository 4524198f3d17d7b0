/* Arithmetic on numbers whose types are already checked. */
#ifndef SY_VALUES_ARITHMETIC_H
#define SY_VALUES_ARITHMETIC_H

#include "vm/values/operators.h"

/* ADD, SUB, MUL or DIV. */
SY_INLINE double sy_combine_floats(sy_opcode opcode, double left, double right) {
    switch (opcode) {
    case SY_OP_ADD:
        return left + right;
    case SY_OP_SUB:
        return left - right;
    case SY_OP_MUL:
        return left * right;
    default:
        return left / right;
    }
}

/* It has the sign of the divisor, which must not be 0. */
SY_INLINE int64_t sy_floored_remainder(int64_t dividend, int64_t divisor) {
    int64_t remainder = divisor == -1 ? 0 : dividend % divisor;
    return remainder != 0 && (remainder < 0) != (divisor < 0) ? remainder + divisor : remainder;
}

/* Any arithmetic or bit opcode with two operands. False if it has no result. */
SY_INLINE bool sy_combine_ints(sy_opcode opcode, int64_t left, int64_t right, int64_t *result) {
    uint64_t bits = (uint64_t)left;
    bool can_shift = (uint64_t)right < 64;
    /* clang-format off */
    switch (opcode) {
    case SY_OP_ADD: case SY_OP_IADD: return !__builtin_add_overflow(left, right, result);
    case SY_OP_SUB: case SY_OP_ISUB: return !__builtin_sub_overflow(left, right, result);
    case SY_OP_MUL: case SY_OP_IMUL: return !__builtin_mul_overflow(left, right, result);
    case SY_OP_DIV: case SY_OP_IDIV:
        if (right == 0 || (right == -1 && left == INT64_MIN)) { return false; }
        *result = left / right;
        return true;
    case SY_OP_MOD:      *result = right == 0 ? 0 : sy_floored_remainder(left, right); return right != 0;
    case SY_OP_IREM:     *result = right == 0 || right == -1 ? 0 : left % right; return right != 0;
    case SY_OP_SHL:      *result = (int64_t)(bits << (right & 63)); return can_shift;
    case SY_OP_SHR:      *result = left >> (right & 63); return can_shift;
    case SY_OP_USHR:     *result = (int64_t)(bits >> (right & 63)); return can_shift;
    case SY_OP_BIT_AND:  *result = left & right; return true;
    case SY_OP_BIT_OR:   *result = left | right; return true;
    case SY_OP_BIT_XOR:  *result = left ^ right; return true;
    case SY_OP_WRAP_ADD: *result = (int64_t)(bits + (uint64_t)right); return true;
    case SY_OP_WRAP_SUB: *result = (int64_t)(bits - (uint64_t)right); return true;
    default:             *result = (int64_t)(bits * (uint64_t)right); return true;
    }
    /* clang-format on */
}

/* The same, with the error. */
sy_status sy_int_arithmetic(sy_runtime *runtime, sy_opcode opcode, int64_t left, int64_t right,
                            int64_t *result);

/* ADD, SUB, MUL, DIV or MOD. */
sy_status sy_number_arithmetic(sy_runtime *runtime, sy_opcode opcode, sy_value left, sy_value right,
                               sy_value *result);

#endif
