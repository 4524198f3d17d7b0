/* Each operation unpacks its operands, works out a result that is exact but for one sticky bit,
 * and rounds that once. */
#include "vm/riscv/isa/soft_float.h"

/* A finite number is significand * 2^exponent. */
typedef struct {
    enum { ZERO, FINITE, INFINITE, QUIET_NAN, SIGNALLING_NAN } kind;
    bool is_negative;
    int exponent;
    sy_uint128 significand;
} unpacked;

uint64_t sy_float_infinity(sy_float_format format) {
    return sy_float_sign_bit(format) - ((uint64_t)1 << format.fraction_bits);
}

uint64_t sy_float_nan(sy_float_format format) {
    return sy_float_infinity(format) | (uint64_t)1 << (format.fraction_bits - 1);
}

/* The power of two that the last bit of a subnormal number stands for. */
static int least_exponent(sy_float_format format) {
    return 2 - (1 << (format.exponent_bits - 1)) - (int)format.fraction_bits;
}

static unpacked unpack(sy_float_format format, uint64_t bits) {
    uint64_t hidden_bit = (uint64_t)1 << format.fraction_bits;
    uint64_t magnitude = bits & (sy_float_sign_bit(format) - 1);
    int biased = (int)(magnitude >> format.fraction_bits);
    unpacked number = {FINITE, magnitude != bits, least_exponent(format), bits & (hidden_bit - 1)};
    if (magnitude >= sy_float_infinity(format)) {
        number.kind = number.significand == 0             ? INFINITE
                      : magnitude >= sy_float_nan(format) ? QUIET_NAN
                                                          : SIGNALLING_NAN;
    } else if (biased > 0) {
        number.exponent += biased - 1;
        number.significand |= hidden_bit;
    } else if (magnitude == 0) {
        number.kind = ZERO;
    }
    return number;
}

/* Whether it is a NaN. A signalling one raises the invalid flag. */
static bool is_nan(sy_float_context *context, unpacked number) {
    context->flags |= number.kind == SIGNALLING_NAN ? SY_FLOAT_INVALID : 0;
    return number.kind >= QUIET_NAN;
}

static bool has_nan(sy_float_context *context, unpacked left, unpacked right) {
    bool left_is_nan = is_nan(context, left);
    return is_nan(context, right) || left_is_nan;
}

static unpacked invalid(sy_float_context *context) {
    context->flags |= SY_FLOAT_INVALID;
    return (unpacked){.kind = QUIET_NAN};
}

/* ---- Rounding ---- */

/* Shifts the significand left until it has this many bits. */
static unpacked widened(unpacked number, int length) {
    int shift = length - sy_bit_length(number.significand);
    number.significand <<= shift;
    number.exponent -= shift;
    return number;
}

/* Rounds the number to a multiple of 2^exponent, and returns that multiple. */
static sy_uint128 round_at(unsigned rounding, unpacked number, int exponent, bool *is_inexact) {
    int shift = exponent - number.exponent - 2;
    sy_uint128 quarters =
        shift < 0 ? number.significand << -shift : sy_shift_sticky(number.significand, shift);
    unsigned rest = (unsigned)quarters & 3;
    sy_uint128 whole = quarters >> 2;
    *is_inexact = rest != 0;
    switch (rounding) {
    case SY_IR_ROUND_NEAREST:
        return whole + (rest + (whole & 1) > 2);
    case SY_RISCV_ROUND_NEAREST_AWAY:
        return whole + (rest >= 2);
    case SY_IR_ROUND_DOWN:
        return whole + (rest != 0 && number.is_negative);
    case SY_IR_ROUND_UP:
        return whole + (rest != 0 && !number.is_negative);
    default:
        return whole;
    }
}

static uint64_t overflow(sy_float_context *context, bool is_negative) {
    unsigned towards_zero = is_negative ? SY_IR_ROUND_UP : SY_IR_ROUND_DOWN;
    bool stays_finite =
        context->rounding == SY_IR_ROUND_TO_ZERO || context->rounding == towards_zero;
    context->flags |= SY_FLOAT_OVERFLOW | SY_FLOAT_INEXACT;
    return sy_float_infinity(context->format) - stays_finite;
}

static uint64_t round_magnitude(sy_float_context *context, unpacked number) {
    int precision = (int)context->format.fraction_bits + 1;
    int least = least_exponent(context->format);
    int exponent = number.exponent + sy_bit_length(number.significand) - precision;
    bool is_inexact;
    sy_uint128 rounded = round_at(context->rounding, number, exponent, &is_inexact);
    if (exponent < least) {
        bool is_tiny = exponent + (int)(rounded >> precision) < least;
        exponent = least;
        rounded = round_at(context->rounding, number, exponent, &is_inexact);
        context->flags |= is_tiny && is_inexact ? SY_FLOAT_UNDERFLOW : 0;
    }
    context->flags |= is_inexact ? SY_FLOAT_INEXACT : 0;
    /* The hidden bit adds 1 to the exponent's field, and so does a carry out of the significand. */
    sy_uint128 bits = ((sy_uint128)(exponent - least) << context->format.fraction_bits) + rounded;
    return bits >= sy_float_infinity(context->format) ? overflow(context, number.is_negative)
                                                      : (uint64_t)bits;
}

static uint64_t pack(sy_float_context *context, unpacked number) {
    uint64_t sign = number.is_negative ? sy_float_sign_bit(context->format) : 0;
    switch (number.kind) {
    case ZERO:
        return sign;
    case FINITE:
        return sign | round_magnitude(context, number);
    case INFINITE:
        return sign | sy_float_infinity(context->format);
    default:
        return sy_float_nan(context->format);
    }
}

/* ---- Arithmetic ---- */

static unpacked cancelled(const sy_float_context *context) {
    return (unpacked){.kind = ZERO, .is_negative = context->rounding == SY_IR_ROUND_DOWN};
}

static unpacked finite_sum(const sy_float_context *context, unpacked left, unpacked right) {
    left = widened(left, 126);
    right = widened(right, 126);
    bool left_is_larger = left.exponent != right.exponent ? left.exponent > right.exponent
                                                          : left.significand > right.significand;
    unpacked larger = left_is_larger ? left : right;
    unpacked smaller = left_is_larger ? right : left;
    sy_uint128 part = sy_shift_sticky(smaller.significand, larger.exponent - smaller.exponent);
    larger.significand += left.is_negative == right.is_negative ? part : -part;
    return larger.significand == 0 ? cancelled(context) : larger;
}

static unpacked sum(sy_float_context *context, unpacked left, unpacked right) {
    if (has_nan(context, left, right)) {
        return (unpacked){.kind = QUIET_NAN};
    }
    if (left.kind != right.kind) {
        return left.kind > right.kind ? left : right;
    }
    if (left.kind == FINITE) {
        return finite_sum(context, left, right);
    }
    if (left.is_negative == right.is_negative) {
        return left;
    }
    return left.kind == ZERO ? cancelled(context) : invalid(context);
}

static unpacked product(sy_float_context *context, unpacked left, unpacked right) {
    if (has_nan(context, left, right)) {
        return (unpacked){.kind = QUIET_NAN};
    }
    bool has_zero = left.kind == ZERO || right.kind == ZERO;
    bool has_infinity = left.kind == INFINITE || right.kind == INFINITE;
    if (has_zero && has_infinity) {
        return invalid(context);
    }
    return (unpacked){has_zero ? ZERO : SY_MAX(left.kind, right.kind),
                      left.is_negative != right.is_negative, left.exponent + right.exponent,
                      left.significand * right.significand};
}

static unpacked quotient(sy_float_context *context, unpacked left, unpacked right) {
    unpacked result = {.kind = FINITE, .is_negative = left.is_negative != right.is_negative};
    if (has_nan(context, left, right)) {
        result.kind = QUIET_NAN;
    } else if (left.kind != right.kind) {
        context->flags |= left.kind == FINITE && right.kind == ZERO ? SY_FLOAT_DIVISION_BY_ZERO : 0;
        result.kind = left.kind > right.kind ? INFINITE : ZERO;
    } else if (left.kind != FINITE) {
        result = invalid(context);
    } else {
        left = widened(left, 126);
        right = widened(right, 64);
        result.exponent = left.exponent - right.exponent;
        result.significand = left.significand / right.significand;
        result.significand |= result.significand * right.significand != left.significand;
    }
    return result;
}

/* Newton's method, which from above falls until it reaches the root, rounded down. */
sy_uint128 sy_whole_square_root(sy_uint128 number) {
    int half = (sy_bit_length(number) + 1) / 2;
    /* The root of the top half is a guess that is right to a quarter of the bits. */
    sy_uint128 root =
        half > 32 ? (sy_whole_square_root(number >> 64) + 1) << 32 : (sy_uint128)1 << half;
    for (;;) {
        sy_uint128 next = (root + number / root) / 2;
        if (next >= root) {
            return root;
        }
        root = next;
    }
}

uint64_t sy_float_square_root(sy_float_context *context, uint64_t value) {
    unpacked number = unpack(context->format, value);
    if (is_nan(context, number) || number.kind == ZERO) {
        return pack(context, number);
    }
    if (number.is_negative) {
        return pack(context, invalid(context));
    }
    if (number.kind == FINITE) {
        number = widened(number, 120);
        sy_uint128 square = number.significand << (number.exponent & 1);
        sy_uint128 root = sy_whole_square_root(square);
        number.significand = root | (root * root != square);
        number.exponent = (number.exponent - (number.exponent & 1)) / 2;
    }
    return pack(context, number);
}

uint64_t sy_float_add(sy_float_context *context, uint64_t left, uint64_t right) {
    sy_float_format format = context->format;
    return pack(context, sum(context, unpack(format, left), unpack(format, right)));
}

uint64_t sy_float_multiply(sy_float_context *context, uint64_t left, uint64_t right) {
    sy_float_format format = context->format;
    return pack(context, product(context, unpack(format, left), unpack(format, right)));
}

uint64_t sy_float_multiply_add(sy_float_context *context, uint64_t left, uint64_t right,
                               uint64_t addend) {
    sy_float_format format = context->format;
    unpacked exact = product(context, unpack(format, left), unpack(format, right));
    return pack(context, sum(context, exact, unpack(format, addend)));
}

uint64_t sy_float_divide(sy_float_context *context, uint64_t left, uint64_t right) {
    sy_float_format format = context->format;
    return pack(context, quotient(context, unpack(format, left), unpack(format, right)));
}

uint64_t sy_float_resize(sy_float_context *context, sy_float_format from, uint64_t value) {
    unpacked number = unpack(from, value);
    return is_nan(context, number) ? sy_float_nan(context->format) : pack(context, number);
}

/* ---- Comparing ---- */

/* Numbers are in the order of these ranks, in which -0 comes just before 0. */
static int64_t rank_of(sy_float_format format, uint64_t bits) {
    uint64_t magnitude = bits & (sy_float_sign_bit(format) - 1);
    return magnitude == bits ? (int64_t)magnitude : -1 - (int64_t)magnitude;
}

uint64_t sy_float_extreme(sy_float_context *context, uint64_t left, uint64_t right, bool greater) {
    sy_float_format format = context->format;
    bool left_is_nan = is_nan(context, unpack(format, left));
    if (is_nan(context, unpack(format, right))) {
        return left_is_nan ? sy_float_nan(format) : left;
    }
    return left_is_nan || (rank_of(format, right) > rank_of(format, left)) == greater ? right
                                                                                      : left;
}

bool sy_float_compare(sy_float_context *context, uint64_t left, uint64_t right,
                      sy_ir_condition condition) {
    sy_float_format format = context->format;
    unpacked first = unpack(format, left);
    unpacked second = unpack(format, right);
    if (has_nan(context, first, second)) {
        context->flags |= condition == SY_IR_EQUAL ? 0 : SY_FLOAT_INVALID;
        return false;
    }
    if (left == right || (first.kind == ZERO && second.kind == ZERO)) {
        return condition != SY_IR_LESS;
    }
    return condition != SY_IR_EQUAL && rank_of(format, left) < rank_of(format, right);
}

unsigned sy_float_classify(sy_float_format format, uint64_t value) {
    unpacked number = unpack(format, value);
    if (number.kind >= QUIET_NAN) {
        return number.kind == QUIET_NAN ? 1U << 9 : 1U << 8;
    }
    /* The other classes run outwards from the zeros: subnormal, normal, infinite. */
    unsigned distance = number.kind == INFINITE ? 3
                        : number.kind == ZERO   ? 0
                                                : 1 + (number.significand >> format.fraction_bits);
    return 1U << (number.is_negative ? 3 - distance : 4 + distance);
}

/* ---- Whole numbers ---- */

static bool is_signed(sy_riscv_int type) {
    return type == SY_RISCV_INT_32 || type == SY_RISCV_INT_64;
}

static bool is_narrow(sy_riscv_int type) {
    return type == SY_RISCV_INT_32 || type == SY_RISCV_UINT_32;
}

uint64_t sy_float_to_int(sy_float_context *context, uint64_t value, sy_riscv_int type) {
    unpacked number = unpack(context->format, value);
    bool is_negative = number.is_negative && number.kind < QUIET_NAN;
    uint64_t greatest = (is_narrow(type) ? UINT32_MAX : UINT64_MAX) >> is_signed(type);
    sy_uint128 limit = !is_negative ? greatest : is_signed(type) ? (sy_uint128)greatest + 1 : 0;
    bool is_inexact = false;
    sy_uint128 magnitude = number.kind >= INFINITE || number.exponent > 64
                               ? limit + 1
                               : round_at(context->rounding, number, 0, &is_inexact);
    if (magnitude > limit) {
        context->flags |= SY_FLOAT_INVALID;
        magnitude = limit;
    } else if (is_inexact) {
        context->flags |= SY_FLOAT_INEXACT;
    }
    uint64_t result = (uint64_t)(is_negative ? -magnitude : magnitude);
    return is_narrow(type) ? (uint64_t)(int32_t)result : result;
}

uint64_t sy_float_from_int(sy_float_context *context, uint64_t value, sy_riscv_int type) {
    if (is_narrow(type)) {
        value = is_signed(type) ? (uint64_t)(int32_t)value : (uint32_t)value;
    }
    bool is_negative = is_signed(type) && (int64_t)value < 0;
    return pack(context, (unpacked){value == 0 ? ZERO : FINITE, is_negative, 0,
                                    is_negative ? -value : value});
}
