/* Prints a digest of the results and flags of many `long double` operations on awkward numbers. */
/* The rounding mode changes, so the compiler must not assume the default one. */
#pragma GCC optimize("rounding-math")
#include <fenv.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t state = 1;
static uint64_t digest;

static uint64_t next(void) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    return state ^ state >> 32;
}

static uint64_t pattern(void) {
    uint64_t run = UINT64_MAX >> next() % 64;
    uint64_t patterns[] = {0, UINT64_MAX, run, ~run, next() & next() & next(), next(), next()};
    return patterns[next() % 7];
}

static long double number(void) {
    uint64_t exponents[] = {0, 1, 2, 0x7FFF, 0x7FFE, next() % 0x7FFF, 0x3FFF, 0x3FFF, 0x4000,
                            0x3FFF + next() % 130, 0x3FFF - next() % 130};
    uint64_t words[2] = {pattern(), pattern() >> 16};
    words[1] |= exponents[next() % 11] << 48 | next() << 63;
    long double value;
    memcpy(&value, words, sizeof value);
    return value;
}

static void note(long double value) {
    uint64_t words[2];
    memcpy(words, &value, sizeof words);
    digest = ((digest * 31 + words[0]) * 31 + words[1]) * 31 + fetestexcept(FE_ALL_EXCEPT);
    digest ^= digest >> 29;
    feclearexcept(FE_ALL_EXCEPT);
}

int main(int count, char **arguments) {
    for (int round = count > 1 ? atoi(arguments[1]) : 20000; round > 0; round--) {
        volatile long double left = number(), right = number();
        uint64_t bits = pattern() ^ next() << 52;
        double narrow;
        memcpy(&narrow, &bits, sizeof narrow);
        fesetround(round % 64 == 0 ? FE_UPWARD : FE_TONEAREST);
        note(left + right);
        note(left - right);
        note(left * right);
        note(left / right);
        note(sqrtl(left));
        note(sqrtl(right * right));
        note((left < right) + 2 * (left <= right) + 4 * (left == right) + 8 * (left > right) +
             16 * (left >= right) + 32 * (left != right));
        note((int64_t)bits);
        note(narrow);
    }
    printf("%016lx\n", digest);
}
