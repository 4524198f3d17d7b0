// Counts the ways to place eight queens so that
// none attacks another. Run it, and open Cost to
// see which lines do the work.
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIZE = 8 };
int columns[SIZE];

bool is_safe(int row, int column) {
    for (int above = 0; above < row; above++) {
        int apart = abs(columns[above] - column);
        if (apart == 0 || apart == row - above) {
            return false;
        }
    }
    return true;
}

int place(int row) {
    int ways = 0;
    for (int column = 0; column < SIZE; column++) {
        if (is_safe(row, column)) {
            columns[row] = column;
            ways += row == SIZE - 1 ? 1 : place(row + 1);
        }
    }
    return ways;
}

int main(void) {
    printf("%d ways\n", place(0));
    return 0;
}
