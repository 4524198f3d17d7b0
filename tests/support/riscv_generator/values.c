/* Numbers that lie at the edges where arithmetic goes wrong. */
#include "tests/support/riscv_generator/internal.h"

static uint64_t random_bits(generator *self) {
    return BELOW(SIZE_MAX);
}

static uint64_t awkward_int(generator *self) {
    static const unsigned powers[] = {0, 7, 8, 15, 16, 24, 31, 31, 32, 32, 53, 63, 63};
    uint64_t power = (uint64_t)1 << (ONE_IN(3) ? BELOW(64) : AMONG(powers));
    switch (BELOW(6)) {
    case 0:
        return BELOW(9) - 4;
    case 1:
        return power + BELOW(3) - 1;
    case 2:
        return BELOW(3) - 1 - power;
    case 3:
        return (uint64_t)(int32_t)random_bits(self);
    case 4: /* Converting this to a float is a tie, or nearly one. */
        return (power | power >> (ONE_IN(2) ? 24 : 53)) + BELOW(2);
    default:
        return random_bits(self) >> (ONE_IN(2) ? 0 : BELOW(64));
    }
}

static uint64_t awkward_fraction(generator *self, unsigned bits) {
    uint64_t all = ((uint64_t)1 << bits) - 1;
    switch (BELOW(7)) {
    case 0:
    case 1:
        return BELOW(4) / 3;
    case 2:
        return all - BELOW(2);
    case 3:
        return (uint64_t)1 << BELOW(bits);
    case 4:
        return all << BELOW(bits) & all;
    case 5: /* A few leading bits make halves and other ties. */
        return random_bits(self) << (bits - 1 - BELOW(5)) & all;
    default:
        return random_bits(self) & all;
    }
}

/* The exponents gather around zeros and subnormals, infinities and NaNs, small numbers, the limits
 * of the integer types and of singles, and those whose squares leave the range. */
static uint64_t awkward_float(generator *self, unsigned fraction_bits, unsigned exponent_bits) {
    int top = (1 << exponent_bits) - 1;
    int bias = top / 2;
    const int centres[] = {-bias, -bias, bias + 1, bias, 0,   0,    1,    2,        -1,       30,
                           31,    63,    23,       52,   127, -126, -149, bias / 2, -bias / 2};
    int exponent = bias + AMONG(centres) + (ONE_IN(2) ? 0 : (int)BELOW(3) - 1);
    uint64_t field = (uint64_t)SY_MAX(0, SY_MIN(top, exponent));
    uint64_t magnitude = field << fraction_bits | awkward_fraction(self, fraction_bits);
    if (ONE_IN(6)) { /* Zero or infinity. */
        magnitude = ONE_IN(3) ? (uint64_t)top << fraction_bits : 0;
    }
    return BELOW(2) << (exponent_bits + fraction_bits) | magnitude;
}

uint64_t sy_awkward_value(generator *self, unsigned pool) {
    if (pool != POOL_OF_SINGLES) {
        return pool == POOL_OF_INTS ? awkward_int(self) : awkward_float(self, 52, 11);
    }
    uint64_t box = ONE_IN(24) ? awkward_int(self) << 32 : SY_RISCV_SINGLE_BOX;
    return box | awkward_float(self, 23, 8);
}
