// Point at a line to see its instructions. The compiler needs
// no multiplication for the first function, and no division for
// the second.
// input: 1234
#include <stdio.h>

long times_nine(long number) {
    return number * 9;
}

unsigned eighth(unsigned number) {
    return number / 8;
}

int count_ones(unsigned long bits) {
    int ones = 0;
    for (; bits != 0; bits &= bits - 1) {
        ones++;
    }
    return ones;
}

int main(void) {
    unsigned number;
    while (scanf("%u", &number) == 1) {
        printf("%ld %u %d\n", times_nine(number), eighth(number), count_ones(number));
    }
    return 0;
}
