#include "vm/riscv/isa/long_double.h"

#include "vm/riscv/isa/soft_float.h"

enum { T1 = 6, FA0 = SY_RISCV_F0 + 10 };
enum { FRACTION_BITS = 112, PRECISION = 113, SPARE_BITS = 15, BIAS = 16383, SPECIAL = 0x7FFF };

#define HIDDEN_BIT ((sy_uint128)1 << FRACTION_BITS)

/* The number is significand * 2^exponent. A result may have up to 128 bits, with the last one set
 * if anything was lost below it. */
typedef struct {
    bool is_negative;
    int exponent;
    sy_uint128 significand;
} quad;

/* Returns false unless it is normal or zero. */
static bool read_quad(const uint64_t *words, quad *number) {
    sy_uint128 bits = (sy_uint128)words[1] << 64 | words[0];
    int biased = (int)(bits >> FRACTION_BITS) & SPECIAL;
    *number = (quad){words[1] >> 63, biased - BIAS - FRACTION_BITS,
                     (bits & (HIDDEN_BIT - 1)) | (biased == 0 ? 0 : HIDDEN_BIT)};
    return biased == 0 ? number->significand == 0 : biased != SPECIAL;
}

/* Returns false, having written nothing, unless the result is zero or safely normal. */
static bool write_quad(uint64_t *registers, quad number) {
    sy_uint128 bits = 0;
    if (number.significand != 0) {
        int length = sy_bit_length(number.significand);
        int biased = number.exponent + length - 1 + BIAS;
        if (biased < 1 || biased >= SPECIAL - 1) {
            return false;
        }
        sy_uint128 full = number.significand << (128 - length);
        unsigned rest = (unsigned)full & ((1U << SPARE_BITS) - 1);
        bits = ((sy_uint128)(biased - 1) << FRACTION_BITS) + (full >> SPARE_BITS);
        bits += rest + ((unsigned)bits & 1) > 1U << (SPARE_BITS - 1);
        registers[SY_RISCV_FLAGS] |= rest != 0 ? SY_FLOAT_INEXACT : 0;
    }
    registers[SY_RISCV_A0] = (uint64_t)bits;
    registers[SY_RISCV_A0 + 1] =
        (uint64_t)(bits >> 64) | (number.is_negative ? (uint64_t)1 << 63 : 0);
    return true;
}

static quad sum(quad left, quad right) {
    bool left_is_larger = left.exponent != right.exponent ? left.exponent > right.exponent
                                                          : left.significand > right.significand;
    quad larger = left_is_larger ? left : right;
    quad smaller = left_is_larger ? right : left;
    int room = SPARE_BITS - 1;
    sy_uint128 part =
        sy_shift_sticky(smaller.significand << room, larger.exponent - smaller.exponent);
    sy_uint128 total =
        (larger.significand << room) + (left.is_negative == right.is_negative ? part : -part);
    return (quad){total == 0 ? left.is_negative && right.is_negative : larger.is_negative,
                  larger.exponent - room, total};
}

static quad product(quad left, quad right) {
    sy_uint128 first = left.significand << (SPARE_BITS - 1);
    sy_uint128 second = right.significand << (SPARE_BITS - 1);
    sy_uint128 low = (sy_uint128)(uint64_t)first * (uint64_t)second;
    sy_uint128 middle =
        (first >> 64) * (uint64_t)second + (second >> 64) * (uint64_t)first + (low >> 64);
    sy_uint128 high = (first >> 64) * (second >> 64) + (middle >> 64);
    return (quad){left.is_negative != right.is_negative,
                  left.exponent + right.exponent - 2 * (SPARE_BITS - 1) + 128,
                  high | (((uint64_t)middle | (uint64_t)low) != 0)};
}

/* Long division in two digits. Each is first guessed, a little low, from the divisor's top 64 bits.
 */
static quad quotient(quad left, quad right) {
    enum { DIGIT_BITS = 58, IGNORED_BITS = PRECISION - 64 };
    sy_uint128 divisor = right.significand;
    sy_uint128 rest = left.significand;
    sy_uint128 digits = 0;
    for (int round = 0; round < 2; round++) {
        sy_uint128 digit = (rest << (DIGIT_BITS - IGNORED_BITS)) / ((divisor >> IGNORED_BITS) + 1);
        for (rest = (rest << DIGIT_BITS) - digit * divisor; rest >= divisor; rest -= divisor) {
            digit++;
        }
        digits = (digits << DIGIT_BITS) + digit;
    }
    return (quad){left.is_negative != right.is_negative,
                  left.exponent - right.exponent - 2 * DIGIT_BITS, digits | (rest != 0)};
}

/* The root's first 64 bits, and then one step of Zimmermann's method for the rest. */
static quad square_root(quad number) {
    enum { MORE_BITS = 53 };
    int shift = SPARE_BITS - 1 + (number.exponent & 1);
    sy_uint128 square = number.significand << shift;
    sy_uint128 high = sy_whole_square_root(square);
    sy_uint128 dividend = (square - high * high) << MORE_BITS;
    sy_uint128 low = dividend / (2 * high);
    sy_uint128 rest = (dividend % (2 * high)) << MORE_BITS;
    sy_uint128 root = (high << MORE_BITS) + low - (rest < low * low);
    return (quad){false, (number.exponent - shift) / 2 - MORE_BITS, root | (rest != low * low)};
}

static bool from_double(uint64_t *registers) {
    uint64_t bits = registers[FA0];
    uint64_t hidden_bit = (uint64_t)1 << SY_DOUBLE.fraction_bits;
    int biased = (int)(bits << 1 >> 53);
    return (bits << 1 >> 1) < sy_float_infinity(SY_DOUBLE) &&
           write_quad(registers,
                      (quad){bits >> 63, SY_MAX(biased, 1) - 1075,
                             (bits & (hidden_bit - 1)) | (biased == 0 ? 0 : hidden_bit)});
}

static bool combine(uint64_t *registers, int32_t operation, quad left, quad right) {
    right.is_negative ^=
        operation == SY_LONG_DOUBLE_SUBTRACT || operation == SY_LONG_DOUBLE_COMPARE;
    switch (operation) {
    case SY_LONG_DOUBLE_ADD:
    case SY_LONG_DOUBLE_SUBTRACT:
        return write_quad(registers, sum(left, right));
    case SY_LONG_DOUBLE_MULTIPLY:
        return write_quad(registers, product(left, right));
    case SY_LONG_DOUBLE_DIVIDE:
        return right.significand != 0 && write_quad(registers, quotient(left, right));
    case SY_LONG_DOUBLE_COMPARE:
        left = sum(left, right);
        registers[SY_RISCV_A0] = left.significand == 0 ? 0 : left.is_negative ? UINT64_MAX : 1;
        return true;
    default:
        return false;
    }
}

static bool operate(uint64_t *registers, int32_t operation) {
    uint64_t whole = registers[SY_RISCV_A0];
    quad left;
    quad right;
    switch (operation) {
    case SY_LONG_DOUBLE_FROM_INT:
        return write_quad(registers, (quad){whole >> 63, 0, whole >> 63 ? 0 - whole : whole});
    case SY_LONG_DOUBLE_FROM_DOUBLE:
        return from_double(registers);
    case SY_LONG_DOUBLE_SQUARE_ROOT:
        return read_quad(&registers[SY_RISCV_A0], &left) && !left.is_negative &&
               write_quad(registers, left.significand == 0 ? left : square_root(left));
    default:
        return read_quad(&registers[SY_RISCV_A0], &left) &&
               read_quad(&registers[SY_RISCV_A0 + 2], &right) &&
               combine(registers, operation, left, right);
    }
}

void sy_long_double_hint(uint64_t *registers, int32_t operation) {
    if (registers[SY_RISCV_ROUNDING] == SY_IR_ROUND_NEAREST && operate(registers, operation)) {
        registers[T1] = 0;
    }
}
