// Multiplies polynomials with a fast Fourier transform on std::complex.
#include <cmath>
#include <complex>
#include <cstdio>
#include <vector>

using number = std::complex<double>;

static void transform(std::vector<number> &values, double direction) {
    size_t size = values.size();
    for (size_t index = 1, mirror = 0; index < size; index++) {
        size_t bit = size / 2;
        for (; mirror & bit; bit /= 2) {
            mirror ^= bit;
        }
        mirror ^= bit;
        if (index < mirror) {
            std::swap(values[index], values[mirror]);
        }
    }
    for (size_t half = 1; half < size; half *= 2) {
        number turn = std::polar(1.0, direction * M_PI / half);
        for (size_t start = 0; start < size; start += 2 * half) {
            number angle = 1;
            for (size_t index = start; index < start + half; index++, angle *= turn) {
                number odd = values[index + half] * angle;
                values[index + half] = values[index] - odd;
                values[index] += odd;
            }
        }
    }
}

int main() {
    long sum = 0;
    for (int round = 0; round < 40; round++) {
        std::vector<number> values(1 << 16);
        for (size_t index = 0; index < values.size() / 2; index++) {
            values[index] = (index * index + round) % 10;
        }
        transform(values, 1);
        for (number &value : values) {
            value *= value;
        }
        transform(values, -1);
        for (number value : values) {
            sum = sum * 31 % 1000003 + std::llround(value.real() / values.size());
        }
    }
    std::printf("%ld\n", sum);
}
