#include <cstdio>

int main() {
    long long n, factor = 2;
    std::scanf("%lld", &n);
    while (n % factor != 0) {
        factor++;
    }
    std::printf("%lld %lld\n", factor, n / factor);
}
