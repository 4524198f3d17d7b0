/* Large arrays: a sieve, a Fenwick tree and a segment tree. */
#include <stdio.h>
#include <stdlib.h>

enum { LIMIT = 30000000, SIZE = 1 << 17 };
static char is_composite[LIMIT];
static long partial_sums[SIZE + 1];
static int least[2 * SIZE];

static int least_between(int node, int low, int high, int from, int to) {
    if (to <= low || high <= from) {
        return 1 << 30;
    }
    if (from <= low && high <= to) {
        return least[node];
    }
    int left = least_between(2 * node, low, (low + high) / 2, from, to);
    int right = least_between(2 * node + 1, (low + high) / 2, high, from, to);
    return left < right ? left : right;
}

static void set(int place, int value) {
    for (int index = place + 1; index <= SIZE; index += index & -index) {
        partial_sums[index] += value;
    }
    least[place += SIZE] = value;
    for (place /= 2; place > 0; place /= 2) {
        int left = least[2 * place], right = least[2 * place + 1];
        least[place] = left < right ? left : right;
    }
}

int main(void) {
    long sum = 0;
    for (long number = 2; number < LIMIT; number++) {
        if (!is_composite[number]) {
            sum++;
            for (long multiple = number * number; multiple < LIMIT; multiple += number) {
                is_composite[multiple] = 1;
            }
        }
    }
    for (int query = 0; query < 400000; query++) {
        int from = rand() % SIZE, to = from + 1 + rand() % (SIZE - from);
        set(from, rand() % 1000000);
        sum += least_between(1, 0, SIZE, from, to);
        for (; to > 0; to -= to & -to) {
            sum += partial_sums[to];
        }
    }
    printf("%ld\n", sum);
}
