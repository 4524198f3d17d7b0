#include <stdbool.h>
#include <stdio.h>

static bool is_composite[1000001];

int main(void) {
    int n, count = 0;
    scanf("%d", &n);
    for (long number = 2; number <= n; number++) {
        if (!is_composite[number]) {
            count++;
            for (long multiple = number * number; multiple <= n; multiple += number) {
                is_composite[multiple] = true;
            }
        }
    }
    printf("%d\n", count);
}
