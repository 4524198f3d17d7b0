/* Chooses each operator's operation by the types of its operands, and reports those that have
 * none. */
#include "vm/stack/values/operators.h"

#include "vm/stack/values/arithmetic.h"
#include "vm/stack/values/comparison.h"
#include "vm/stack/values/describe.h"
#include "vm/stack/values/list.h"
#include "vm/stack/values/numbers.h"
#include "vm/stack/values/sequences.h"
#include "vm/stack/values/string.h"
#include "vm/stack/values/vector.h"

/* Reports bad operands of an operator that Lox has. Lox gets the reference implementation's
 * messages. */
static sy_status refuse_operands(sy_runtime *runtime, sy_opcode opcode, sy_value left,
                                 sy_value right) {
    if (runtime->float_numbers) {
        return sy_fail(runtime, "Operands must be %s.",
                       opcode == SY_OP_ADD ? "two numbers or two strings" : "numbers");
    }
    return sy_fail(runtime, "Can't apply %s to %s and %s.", sy_opcodes[opcode].mnemonic,
                   sy_type_name(runtime, left), sy_type_name(runtime, right));
}

static sy_status repeat(sy_runtime *runtime, sy_value sequence, sy_value count, sy_value *result) {
    int64_t times;
    if (!sy_as_clamped_whole(count, &times) || times < 0) {
        return sy_fail(runtime, "Can't repeat a %s %s times.", sy_type_name(runtime, sequence),
                       sy_describe(runtime, count).text);
    }
    return sy_repeat(runtime, sequence, (uint64_t)times, result);
}

static sy_status arithmetic(sy_runtime *runtime, sy_opcode opcode, sy_value left, sy_value right,
                            sy_value *result) {
    if (opcode == SY_OP_ADD && sy_is_string(left) && sy_is_string(right)) {
        return sy_string_concatenate(runtime, left, right, result);
    }
    if (sy_is_number(left) && sy_is_number(right)) {
        return sy_number_arithmetic(runtime, opcode, left, right, result);
    }
    if (opcode != SY_OP_MOD && sy_is_vector(left) && (sy_is_number(right) || sy_is_vector(right))) {
        return sy_vector_arithmetic(runtime, opcode, sy_as_pointer(left), right, result);
    }
    if (opcode == SY_OP_ADD && sy_is_list_or_stack(left) && sy_is_list_or_stack(right)) {
        return sy_list_concatenate(runtime, sy_as_pointer(left), sy_as_pointer(right), result);
    }
    if (opcode == SY_OP_SUB && sy_is_stack(left) && sy_is_stack(right)) {
        return sy_stack_subtract(runtime, sy_as_pointer(left), sy_as_pointer(right), result);
    }
    if (opcode == SY_OP_MUL && ((sy_is_string(left) && sy_is_int(right)) ||
                                (sy_is_list_or_stack(left) && sy_is_number(right)))) {
        return repeat(runtime, left, right, result);
    }
    return refuse_operands(runtime, opcode, left, right);
}

static sy_status int_arithmetic(sy_runtime *runtime, sy_opcode opcode, sy_value left,
                                sy_value right, sy_value *result) {
    if (!sy_is_int(left) || !sy_is_int(right)) {
        return sy_fail(runtime, "%s needs two ints, but got %s and %s.",
                       sy_opcodes[opcode].mnemonic, sy_type_name(runtime, left),
                       sy_type_name(runtime, right));
    }
    int64_t integer;
    SY_TRY(sy_int_arithmetic(runtime, opcode, sy_as_int(left), sy_as_int(right), &integer));
    return sy_make_int(runtime, integer, result);
}

static sy_status inequality(sy_runtime *runtime, sy_opcode opcode, sy_value left, sy_value right,
                            sy_value *result) {
    if (!sy_is_number(left) || !sy_is_number(right)) {
        return refuse_operands(runtime, opcode, left, right);
    }
    sy_order order = sy_order_numbers(left, right);
    sy_order wanted = opcode == SY_OP_LT || opcode == SY_OP_LE ? SY_LESS : SY_GREATER;
    bool or_equal = opcode == SY_OP_LE || opcode == SY_OP_GE;
    *result = sy_bool(order == wanted || (or_equal && order == SY_EQUAL));
    return SY_OK;
}

static sy_status equality(sy_runtime *runtime, sy_opcode opcode, sy_value left, sy_value right,
                          sy_value *result) {
    bool equal;
    SY_TRY((opcode == SY_OP_SAME ? sy_same : sy_equal)(runtime, left, right, &equal));
    *result = sy_bool(equal != (opcode == SY_OP_NE));
    return SY_OK;
}

sy_status sy_binary(sy_runtime *runtime, sy_opcode opcode, sy_value left, sy_value right,
                    sy_value *result) {
    switch (opcode) {
    case SY_OP_ADD:
    case SY_OP_SUB:
    case SY_OP_MUL:
    case SY_OP_DIV:
    case SY_OP_MOD:
        return arithmetic(runtime, opcode, left, right, result);
    case SY_OP_LT:
    case SY_OP_LE:
    case SY_OP_GT:
    case SY_OP_GE:
        return inequality(runtime, opcode, left, right, result);
    case SY_OP_EQ:
    case SY_OP_NE:
    case SY_OP_SAME:
        return equality(runtime, opcode, left, right, result);
    case SY_OP_GET_INDEX:
        return sy_get_index(runtime, left, right, result);
    default:
        return int_arithmetic(runtime, opcode, left, right, result);
    }
}

static sy_status refuse_operand(sy_runtime *runtime, sy_opcode opcode, const char *needed,
                                sy_value operand) {
    if (runtime->float_numbers && opcode == SY_OP_NEG) {
        return sy_fail(runtime, "Operand must be a number.");
    }
    return sy_fail(runtime, "%s needs %s, but got %s.", sy_opcodes[opcode].mnemonic, needed,
                   sy_type_name(runtime, operand));
}

static sy_status negate(sy_runtime *runtime, sy_value operand, sy_value *result) {
    if (sy_is_int(operand)) {
        int64_t integer = sy_as_int(operand);
        return integer != INT64_MIN
                   ? sy_make_int(runtime, -integer, result)
                   : sy_fail(runtime, "Integer overflow: -(%s) does not fit in 64 bits.",
                             sy_describe(runtime, operand).text);
    }
    if (!sy_is_float(operand)) {
        return refuse_operand(runtime, SY_OP_NEG, "a number", operand);
    }
    *result = sy_float(-sy_as_float(operand));
    return SY_OK;
}

static sy_status to_int(sy_runtime *runtime, sy_value operand, sy_value *result) {
    if (sy_is_float(operand)) {
        double real = sy_as_float(operand);
        return real >= -0x1p63 && real < 0x1p63
                   ? sy_make_int(runtime, (int64_t)real, result)
                   : sy_fail(runtime, "TO_INT can't turn %s into a 64-bit int.",
                             sy_describe(runtime, operand).text);
    }
    if (!sy_is_int(operand) && !sy_is_bool(operand)) {
        return refuse_operand(runtime, SY_OP_TO_INT, "a number or a bool", operand);
    }
    *result = sy_is_bool(operand) ? sy_small_int(operand == SY_TRUE) : operand;
    return SY_OK;
}

sy_status sy_unary(sy_runtime *runtime, sy_opcode opcode, sy_value operand, sy_value *result) {
    switch (opcode) {
    case SY_OP_NEG:
        return negate(runtime, operand, result);
    case SY_OP_TO_INT:
        return to_int(runtime, operand, result);
    case SY_OP_TO_FLOAT:
        if (!sy_is_number(operand)) {
            return refuse_operand(runtime, opcode, "a number", operand);
        }
        *result = sy_float(sy_number_as_float(operand));
        return SY_OK;
    case SY_OP_LEN:
        return sy_length(runtime, operand, result)
                   ? SY_OK
                   : refuse_operand(runtime, opcode, SY_TYPES_WITH_LENGTH, operand);
    default:
        if (!sy_is_int(operand)) {
            return refuse_operand(runtime, opcode, "an int", operand);
        }
        int64_t integer = sy_as_int(operand);
        return sy_make_int(runtime, opcode == SY_OP_WRAP32 ? (int32_t)integer : ~integer, result);
    }
}
