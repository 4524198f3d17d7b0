/* Multiplies a whole number exactly by powers of two and five. Conversions between floats and
 * decimal text are built on this. It keeps no state. */
#pragma once

#include "vm/support/base.h"

#define SY_LARGEST_POWER_OF_FIVE 27 /* that fits in a word */

extern const uint64_t sy_powers_of_five[SY_LARGEST_POWER_OF_FIVE + 1];

typedef struct {
    uint64_t floor;
    bool exact;
} sy_scaled;

/* The exponent must be at most 19. */
SY_INLINE uint64_t sy_power_of_ten(int exponent) {
    return sy_powers_of_five[exponent] << exponent;
}

sy_scaled sy_scale_slowly(uint64_t number, int twos, int fives);

/* Computes number * 2^twos * 5^fives, which must be below 2^64. The exponents must be within a
 * float's range, which is 1100 twos and 350 fives in either direction. */
SY_INLINE sy_scaled sy_scale(uint64_t number, int twos, int fives) {
    if (fives < 0 || fives > SY_LARGEST_POWER_OF_FIVE || twos > 0 || twos <= -128) {
        return sy_scale_slowly(number, twos, fives);
    }
    unsigned __int128 product = (unsigned __int128)number * sy_powers_of_five[fives];
    unsigned __int128 kept = product >> -twos;
    return (sy_scaled){(uint64_t)kept, kept << -twos == product};
}
