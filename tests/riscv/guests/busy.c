/* Touches new memory from hot code, writes a file, and prints a sum that depends on its input. */
#include <stdio.h>

static volatile long cells[1 << 18];

int main(void) {
    long step = getchar();
    long sum = 0;
    for (int half = 0; half < 2; half++) {
        for (long index = 0; index < 1 << 17; index += 16) {
            sum += cells[half << 17 | index] += index * step;
        }
        step += getchar();
    }
    FILE *file = fopen("sum", "w+");
    fprintf(file, "%ld", sum);
    rename("sum", "moved");
    rewind(file);
    return fscanf(file, "%ld", &sum) != 1 || printf("%ld\n", sum) < 0;
}
