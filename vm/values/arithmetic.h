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

/* Any arithmetic or bit opcode with two operands. */
sy_status sy_int_arithmetic(sy_runtime *runtime, sy_opcode opcode, int64_t left, int64_t right,
                            int64_t *result);

/* ADD, SUB, MUL, DIV or MOD. */
sy_status sy_number_arithmetic(sy_runtime *runtime, sy_opcode opcode, sy_value left, sy_value right,
                               sy_value *result);

#endif
