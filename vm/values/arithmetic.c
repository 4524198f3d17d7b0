#include "vm/values/arithmetic.h"

#include <inttypes.h>
#include <math.h>

#include "vm/values/numbers.h"

static sy_status overflow(sy_runtime *runtime, int64_t left, char symbol, int64_t right) {
    return sy_fail(runtime, "Integer overflow: %" PRId64 " %c %" PRId64 " does not fit in 64 bits.",
                   left, symbol, right);
}

static sy_status divide(sy_runtime *runtime, sy_opcode opcode, int64_t left, int64_t right,
                        int64_t *result) {
    if (right == 0) {
        return sy_fail(runtime, "Integer division by zero.");
    }
    if (opcode == SY_OP_MOD) {
        *result = sy_floored_remainder(left, right);
    } else if (opcode == SY_OP_IREM) {
        *result = right == -1 ? 0 : left % right;
    } else if (left == INT64_MIN && right == -1) {
        return overflow(runtime, left, '/', right);
    } else {
        *result = left / right;
    }
    return SY_OK;
}

static sy_status shift(sy_runtime *runtime, sy_opcode opcode, int64_t left, int64_t right,
                       int64_t *result) {
    if (right < 0 || right > 63) {
        return sy_fail(runtime, "%s needs a count from 0 to 63, but got %" PRId64 ".",
                       sy_opcodes[opcode].mnemonic, right);
    }
    if (opcode == SY_OP_SHR) {
        *result = left >> right;
    } else {
        uint64_t bits = (uint64_t)left;
        *result = (int64_t)(opcode == SY_OP_SHL ? bits << right : bits >> right);
    }
    return SY_OK;
}

static uint64_t combine_bits(sy_opcode opcode, uint64_t left, uint64_t right) {
    switch (opcode) {
    case SY_OP_BIT_AND:
        return left & right;
    case SY_OP_BIT_OR:
        return left | right;
    case SY_OP_BIT_XOR:
        return left ^ right;
    case SY_OP_WRAP_ADD:
        return left + right;
    case SY_OP_WRAP_SUB:
        return left - right;
    default:
        assert(opcode == SY_OP_WRAP_MUL);
        return left * right;
    }
}

sy_status sy_int_arithmetic(sy_runtime *runtime, sy_opcode opcode, int64_t left, int64_t right,
                            int64_t *result) {
    switch (opcode) {
    case SY_OP_ADD:
    case SY_OP_IADD:
        return __builtin_add_overflow(left, right, result) ? overflow(runtime, left, '+', right)
                                                           : SY_OK;
    case SY_OP_SUB:
    case SY_OP_ISUB:
        return __builtin_sub_overflow(left, right, result) ? overflow(runtime, left, '-', right)
                                                           : SY_OK;
    case SY_OP_MUL:
    case SY_OP_IMUL:
        return __builtin_mul_overflow(left, right, result) ? overflow(runtime, left, '*', right)
                                                           : SY_OK;
    case SY_OP_DIV:
    case SY_OP_IDIV:
    case SY_OP_MOD:
    case SY_OP_IREM:
        return divide(runtime, opcode, left, right, result);
    case SY_OP_SHL:
    case SY_OP_SHR:
    case SY_OP_USHR:
        return shift(runtime, opcode, left, right, result);
    default:
        *result = (int64_t)combine_bits(opcode, (uint64_t)left, (uint64_t)right);
        return SY_OK;
    }
}

/* What fmod gives. It takes a step for each bit between its operands' exponents, so the common
 * case is an integer division instead, and the rest is charged for. */
static sy_status truncated_remainder(sy_runtime *runtime, double dividend, double divisor,
                                     double *result) {
    int64_t whole;
    if (fabs(dividend) < fabs(divisor)) {
        *result = dividend;
    } else if (!isfinite(dividend) || isnan(divisor) || divisor == 0) {
        *result = NAN;
    } else if (fabs(dividend) < 0x1p63 && sy_as_whole(sy_ordered_float(divisor), &whole)) {
        int64_t truncated = (int64_t)dividend;
        *result = (double)(truncated % whole) + (dividend - (double)truncated);
    } else {
        int bits = ilogb(dividend) - ilogb(divisor);
        SY_TRY(sy_charge_items_at(runtime, (uint64_t)bits, SY_RATE_REMAINDER_BITS));
        *result = fmod(dividend, divisor);
    }
    return SY_OK;
}

static sy_status float_remainder(sy_runtime *runtime, double dividend, double divisor,
                                 sy_value *result) {
    double remainder;
    SY_TRY(truncated_remainder(runtime, dividend, divisor, &remainder));
    if (remainder != 0 && (remainder < 0) != (divisor < 0)) {
        remainder += divisor;
    }
    *result = sy_float(remainder + 0.0); /* which turns -0 into 0 */
    return SY_OK;
}

sy_status sy_number_arithmetic(sy_runtime *runtime, sy_opcode opcode, sy_value left, sy_value right,
                               sy_value *result) {
    if (!sy_is_float(left) && !sy_is_float(right)) {
        int64_t integer = 0;
        SY_TRY(sy_int_arithmetic(runtime, opcode, sy_as_int(left), sy_as_int(right), &integer));
        return sy_make_int(runtime, integer, result);
    }
    double first = sy_number_as_float(left);
    double second = sy_number_as_float(right);
    if (opcode == SY_OP_MOD) {
        return float_remainder(runtime, first, second, result);
    }
    *result = sy_float(sy_combine_floats(opcode, first, second));
    return SY_OK;
}
