/* The builtins for bit operations and modular arithmetic, which treat whole numbers as 64-bit
 * ints. */
#include "vm/stack/builtins/call.h"
#include "vm/stack/values/arithmetic.h"

SY_INLINE sy_status apply(const sy_builtin_call *call, sy_opcode opcode) {
    bool is_shift = opcode == SY_OP_SHL || opcode == SY_OP_SHR;
    int64_t left;
    int64_t right;
    int64_t result;
    SY_TRY(sy_int_argument(call, 0, &left));
    SY_TRY(is_shift ? sy_ranged_argument(call, 1, 0, 63, &right)
                    : sy_int_argument(call, 1, &right));
    SY_TRY(sy_int_arithmetic(call->runtime, opcode, left, right, &result));
    return sy_return_whole(call, result);
}

#define DEFINE_FROM_OPCODE(name, opcode) \
    SY_DEFINE_BUILTIN(name) {            \
        return apply(call, opcode);      \
    }

DEFINE_FROM_OPCODE(bit_and, SY_OP_BIT_AND)
DEFINE_FROM_OPCODE(bit_or, SY_OP_BIT_OR)
DEFINE_FROM_OPCODE(bit_xor, SY_OP_BIT_XOR)
DEFINE_FROM_OPCODE(shift_left, SY_OP_SHL)
DEFINE_FROM_OPCODE(shift_right, SY_OP_SHR)

SY_DEFINE_BUILTIN(bit_not) {
    int64_t whole;
    SY_TRY(sy_int_argument(call, 0, &whole));
    return sy_return_whole(call, ~whole);
}

/* In Lox the modulus is at most 2^53, so that a float holds every result exactly. */
static sy_status modulus_argument(const sy_builtin_call *call, int64_t *modulus) {
    int64_t highest = call->runtime->float_numbers ? (int64_t)1 << 53 : INT64_MAX;
    SY_TRY(sy_int_argument(call, 2, modulus));
    return sy_ranged_argument(call, 2, 1, highest, modulus);
}

SY_INLINE int64_t residue(int64_t number, int64_t modulus) {
    return number >= 0 && number < modulus ? number : sy_floored_remainder(number, modulus);
}

/* Both factors must be below the modulus, and not negative. */
SY_INLINE int64_t multiply(int64_t left, int64_t right, int64_t modulus) {
    return (int64_t)((unsigned __int128)(uint64_t)left * (uint64_t)right % (uint64_t)modulus);
}

SY_DEFINE_BUILTIN(mulmod) {
    int64_t left;
    int64_t right;
    int64_t modulus;
    SY_TRY(sy_int_argument(call, 0, &left));
    SY_TRY(sy_int_argument(call, 1, &right));
    SY_TRY(modulus_argument(call, &modulus));
    SY_TRY(sy_charge(call->runtime, SY_COST_MULMOD));
    return sy_return_whole(call,
                           multiply(residue(left, modulus), residue(right, modulus), modulus));
}

SY_DEFINE_BUILTIN(powmod) {
    int64_t base;
    int64_t exponent;
    int64_t modulus;
    SY_TRY(sy_int_argument(call, 0, &base));
    SY_TRY(sy_int_argument(call, 1, &exponent));
    SY_TRY(sy_ranged_argument(call, 1, 0, INT64_MAX, &exponent));
    SY_TRY(modulus_argument(call, &modulus));
    uint64_t bits = 64 - (uint64_t)__builtin_clzll((uint64_t)exponent | 1);
    SY_TRY(sy_charge(call->runtime, bits * SY_COST_POWMOD_BIT));
    int64_t power = residue(1, modulus);
    for (base = residue(base, modulus); exponent > 0; exponent /= 2) {
        if (exponent % 2 == 1) {
            power = multiply(power, base, modulus);
        }
        base = multiply(base, base, modulus);
    }
    return sy_return_whole(call, power);
}
