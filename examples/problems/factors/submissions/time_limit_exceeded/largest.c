/* Counts down from n, and so tries nearly every number. */
#include <stdio.h>

int main(void) {
    long long n;
    scanf("%lld", &n);
    long long factor = n - 1;
    while (n % factor != 0) {
        factor--;
    }
    printf("%lld %lld\n", factor, n / factor);
}
