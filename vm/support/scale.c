#include "vm/support/scale.h"

enum { WORD_BITS = 64, MOST_WORDS = 20 };

/* clang-format off */
const uint64_t sy_powers_of_five[SY_LARGEST_POWER_OF_FIVE + 1] = {
    1, 5, 25, 125, 625, 3125, 15625, 78125, 390625, 1953125, 9765625, 48828125, 244140625,
    1220703125, 6103515625, 30517578125, 152587890625, 762939453125, 3814697265625,
    19073486328125, 95367431640625, 476837158203125, 2384185791015625, 11920928955078125,
    59604644775390625, 298023223876953125, 1490116119384765625, 7450580596923828125};
/* clang-format on */

typedef struct {
    int count;
    bool exact;                 /* nothing was lost in a division */
    uint64_t words[MOST_WORDS]; /* lowest first */
} big_number;

static void multiply(big_number *big, uint64_t factor) {
    uint64_t carry = 0;
    for (int index = 0; index < big->count; index++) {
        unsigned __int128 product = (unsigned __int128)big->words[index] * factor + carry;
        big->words[index] = (uint64_t)product;
        carry = (uint64_t)(product >> WORD_BITS);
    }
    big->words[big->count] = carry;
    big->count += carry != 0;
}

static void divide(big_number *big, uint64_t divisor) {
    uint64_t remainder = 0;
    for (int index = big->count; index-- > 0;) {
        unsigned __int128 dividend = (unsigned __int128)remainder << WORD_BITS | big->words[index];
        big->words[index] = (uint64_t)(dividend / divisor);
        remainder = (uint64_t)dividend - big->words[index] * divisor;
    }
    big->count -= big->count > 1 && big->words[big->count - 1] == 0;
    big->exact &= remainder == 0;
}

static sy_scaled shifted_right(const big_number *big, int bits) {
    int first = bits / WORD_BITS;
    int offset = bits % WORD_BITS;
    unsigned __int128 pair =
        (unsigned __int128)big->words[first + 1] << WORD_BITS | big->words[first];
    bool exact = big->exact && pair >> offset << offset == pair;
    for (int index = 0; index < first; index++) {
        exact &= big->words[index] == 0;
    }
    return (sy_scaled){(uint64_t)(pair >> offset), exact};
}

/* The result is exact, because it multiplies before it divides, and rounding down after each
 * division gives the same as rounding down once. */
sy_scaled sy_scale_slowly(uint64_t number, int twos, int fives) {
    int left_shift = SY_MAX(twos, 0);
    big_number big = {.count = left_shift / WORD_BITS + 1, .exact = true};
    big.words[big.count - 1] = number;
    multiply(&big, (uint64_t)1 << left_shift % WORD_BITS);
    for (int left = fives; left > 0; left -= SY_LARGEST_POWER_OF_FIVE) {
        multiply(&big, sy_powers_of_five[SY_MIN(left, SY_LARGEST_POWER_OF_FIVE)]);
    }
    for (int left = -fives; left > 0; left -= SY_LARGEST_POWER_OF_FIVE) {
        divide(&big, sy_powers_of_five[SY_MIN(left, SY_LARGEST_POWER_OF_FIVE)]);
    }
    return shifted_right(&big, left_shift - twos);
}
