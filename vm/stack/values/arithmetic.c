#include "vm/stack/values/arithmetic.h"

#include <math.h>

#include "vm/stack/values/numbers.h"

static char symbol_of(sy_opcode opcode) {
    if (opcode == SY_OP_ADD || opcode == SY_OP_IADD) {
        return '+';
    }
    if (opcode == SY_OP_SUB || opcode == SY_OP_ISUB) {
        return '-';
    }
    return opcode == SY_OP_MUL || opcode == SY_OP_IMUL ? '*' : '/';
}

sy_status sy_int_arithmetic(sy_runtime *runtime, sy_opcode opcode, int64_t left, int64_t right,
                            int64_t *result) {
    if (sy_combine_ints(opcode, left, right, result)) {
        return SY_OK;
    }
    if (opcode == SY_OP_SHL || opcode == SY_OP_SHR || opcode == SY_OP_USHR) {
        return sy_fail(runtime, "%s needs a count from 0 to 63, but got %" PRId64 ".",
                       sy_opcodes[opcode].mnemonic, right);
    }
    if (right == 0) {
        return sy_fail(runtime, "Integer division by zero.");
    }
    return sy_fail(runtime, "Integer overflow: %" PRId64 " %c %" PRId64 " does not fit in 64 bits.",
                   left, symbol_of(opcode), right);
}

static sy_status float_remainder(sy_runtime *runtime, double dividend, double divisor,
                                 sy_value *result) {
    if (!isfinite(dividend) || isnan(divisor) || divisor == 0) {
        *result = SY_NAN;
        return SY_OK;
    }
    int gap = SY_MAX(sy_exponent_of(dividend) - sy_exponent_of(divisor), 0);
    SY_TRY(sy_charge(runtime, (uint64_t)(gap / SY_REMAINDER_BITS) * SY_COST_REMAINDER_ROUND));
    *result = sy_ordered_float(sy_floored_float_remainder(dividend, divisor));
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
