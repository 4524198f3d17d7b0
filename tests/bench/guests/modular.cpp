// Counting modulo a prime: matrix powers, binomials and greatest common divisors.
#include <array>
#include <cstdio>
#include <numeric>

constexpr long prime = 1000000007;
constexpr int size = 90;
using matrix = std::array<std::array<long, size>, size>;

static matrix product(const matrix &left, const matrix &right) {
    matrix result{};
    for (int row = 0; row < size; row++) {
        for (int middle = 0; middle < size; middle++) {
            for (int column = 0; column < size; column++) {
                result[row][column] =
                    (result[row][column] + left[row][middle] * right[middle][column]) % prime;
            }
        }
    }
    return result;
}

static long power(long base, long exponent) {
    long result = 1;
    for (; exponent > 0; exponent /= 2, base = base * base % prime) {
        if (exponent % 2 == 1) {
            result = result * base % prime;
        }
    }
    return result;
}

int main() {
    matrix walks{};
    for (int index = 0; index < size * size; index++) {
        walks[index / size][index % size] = index % 7;
    }
    for (int round = 0; round < 80; round++) {
        walks = product(walks, walks);
    }
    long sum = walks[1][2];
    for (int number = 1; number < 300000; number++) {
        sum = (sum + power(number, prime - 2) + std::gcd(number, 720720)) % prime;
    }
    std::printf("%ld\n", sum);
}
