/* Plain recursion and backtracking. */
#include <stdio.h>

static int columns[16], rising[32], falling[32];

static int queens(int row, int size) {
    if (row == size) {
        return 1;
    }
    int ways = 0;
    for (int column = 0; column < size; column++) {
        if (!columns[column] && !rising[row + column] && !falling[row - column + size]) {
            columns[column] = rising[row + column] = falling[row - column + size] = 1;
            ways += queens(row + 1, size);
            columns[column] = rising[row + column] = falling[row - column + size] = 0;
        }
    }
    return ways;
}

static long fibonacci(int number) {
    return number < 2 ? number : fibonacci(number - 1) + fibonacci(number - 2);
}

static int ackermann(int level, int number) {
    return level == 0    ? number + 1
           : number == 0 ? ackermann(level - 1, 1)
                         : ackermann(level - 1, ackermann(level, number - 1));
}

int main(int count, char **arguments) {
    printf("%d %ld %d\n", queens(0, 11 + count), fibonacci(38 + count), ackermann(3, 8 + count));
}
