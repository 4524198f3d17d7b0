/* Asks for the division trap and the `long double` hint, and uses what its argument names. */
#include <fenv.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

__asm__(".pushsection .note.stackyard, \"a\", @note\n.balign 4\n.long 10, 4, 1\n"
        ".asciz \"Stackyard\"\n.balign 4\n.long 3\n.popsection");

typedef union {
    long double number;
    unsigned __int128 bits;
    unsigned long words[2];
    double narrow;
} quad;

static unsigned long random_bits(void) {
    static unsigned long state = 1;
    state = state * 6364136223846793005UL + 1442695040888963407UL;
    return state >> 32 ^ state << 7;
}

/* Runs of zeros and ones make ties, carries and exact results. */
static quad awkward_quad(void) {
    static const unsigned long exponents[] = {
        0, 1, 2, 8191, 16270, 16383, 16383, 16383, 16383, 16384, 16385, 16496, 24575, 32766, 32767};
    unsigned __int128 fraction = (unsigned __int128)random_bits() << 64 | random_bits();
    fraction =
        random_bits() % 2 ? fraction >> random_bits() % 128 : fraction << random_bits() % 128;
    fraction = random_bits() % 8 ? fraction : 0;
    quad made = {.bits = (random_bits() % 3 ? fraction : ~fraction) >> 16};
    made.words[1] |= exponents[random_bits() % 15] << 48 | random_bits() % 2 << 63;
    return made;
}

#define HINT(operation)                                 \
    case operation:                                     \
        __asm__ volatile("slti zero, zero, " #operation \
                         : "+r"(a0), "+r"(a1), "+r"(t1) \
                         : "r"(a2), "r"(a3), "f"(fa0)); \
        break;

/* Returns whether the machine did it. */
static __attribute__((noipa)) int by_hint(int operation, quad left, quad right, quad *result) {
    register unsigned long a0 __asm__("a0") = left.words[0], a1 __asm__("a1") = left.words[1],
                              a2 __asm__("a2") = right.words[0], a3 __asm__("a3") = right.words[1],
                              t1 __asm__("t1") = 1;
    register double fa0 __asm__("fa0") = left.narrow;
    switch (operation) { HINT(1) HINT(2) HINT(3) HINT(4) HINT(5) HINT(6) HINT(7) HINT(8) }
    *result = (quad){.words = {a0, operation == 6 && t1 == 0 ? 0 : a1}};
    return t1 == 0;
}

static __attribute__((noipa)) quad by_library(int operation, quad left, quad right) {
    switch (operation) {
    case 1:
        return (quad){left.number + right.number};
    case 2:
        return (quad){left.number - right.number};
    case 3:
        return (quad){left.number * right.number};
    case 4:
        return (quad){left.number / right.number};
    case 5:
        return (quad){sqrtl(left.number)};
    case 6:
        return (quad){.words = {(left.number > right.number) - (left.number < right.number)}};
    case 7:
        return (quad){(long)left.words[0]};
    default:
        return (quad){left.narrow};
    }
}

static void compare_hints(int turns) {
    int done = 0;
    for (int turn = 0; turn < turns; turn++) {
        int operation = 1 + turn % 8;
        quad left = awkward_quad(), right = awkward_quad(), hinted;
        right.bits = turn % 5 == 0 ? left.bits + random_bits() % 3 : right.bits;
        fesetround(turn % 17 == 0 ? FE_UPWARD : FE_TONEAREST);
        feclearexcept(FE_ALL_EXCEPT);
        int is_done = by_hint(operation, left, right, &hinted);
        int flags = fetestexcept(FE_ALL_EXCEPT);
        feclearexcept(FE_ALL_EXCEPT);
        quad expected = is_done ? by_library(operation, left, right) : left;
        if (hinted.bits != expected.bits || flags != fetestexcept(FE_ALL_EXCEPT)) {
            printf("%d of %La and %La\n", operation, left.number, right.number);
        }
        done += is_done;
    }
    puts(done > turns / 2 ? "most were done" : "few were done");
}

int main(int count, char **arguments) {
    const char *wanted = arguments[count - 1];
    volatile long last = strstr(wanted, "overflow") != NULL ? -1 : 0;
    volatile long total = 0;
    if (strcmp(wanted, "hints") == 0) {
        compare_hints(16000);
        return 0;
    }
    for (long divisor = 1000; divisor >= last; divisor -= 1 + (divisor == 1 && last != 0)) {
        total += wanted[0] == 'i' ? INT_MIN % (int)divisor : LONG_MIN / divisor / 4096;
    }
}
