/* A program whose own code is inlined, calls the C library, and is called by it. */
#include <stdlib.h>

static volatile int seen;
static int numbers[] = {3, 1, 2};

static int compare(const void *left, const void *right) {
    return *(const int *)left - *(const int *)right; /* compares */
}

static inline __attribute__((always_inline)) void arrange(void) {
    seen = 1; /* begins to arrange */
    qsort(numbers, 3, sizeof *numbers, compare);
    seen = 2;
}

int main(void) {
    arrange(); /* calls arrange */
    seen = 3;
    for (int round = 0; round < 20; round++) {
        seen = rand();
    }
    for (int round = 0; round < 500; round++) {
        srand(round); /* This takes thousands of instructions. */
    }
    return 0;
}
