// Writes numbers through iostreams, and reads them back.
#include <iomanip>
#include <iostream>
#include <sstream>

int main() {
    std::stringstream text;
    for (long index = 0; index < 400000; index++) {
        text << index * index % 1000003 << ' ';
        if (index % 8 == 0) {
            text << std::fixed << std::setprecision(3) << index / 7.0 << '\n';
        }
    }
    long whole;
    double fraction, sum = 0;
    for (long index = 0; text >> whole; index++) {
        std::cout << whole + index << '\n';
        if (index % 8 == 0 && text >> fraction) {
            sum += fraction;
        }
    }
    std::cout << sum << std::endl;
}
