// Accepts any two factors. It is called as: factors input answer feedback_folder < output
#include "feedback.h"

int main(int, char **argv) {
    long long n, first, second;
    char extra;
    if (std::fscanf(std::fopen(argv[1], "r"), "%lld", &n) != 1) {
        return 1; // Any code but 42 and 43 says that the problem is at fault.
    }
    if (std::scanf("%lld %lld %c", &first, &second, &extra) != 2) {
        reject(argv[3], "Print two whole numbers.");
    }
    if (first < 2 || second < 2) {
        reject(argv[3], "Each factor must be above 1.");
    }
    if (n % first != 0 || n / first != second) {
        reject(argv[3], "Their product is not n.");
    }
    accept();
}
