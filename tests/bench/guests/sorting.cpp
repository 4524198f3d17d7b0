// std::sort, std::stable_sort and binary search on random numbers and records.
#include <algorithm>
#include <cstdio>
#include <random>
#include <vector>

int main() {
    std::mt19937_64 random(5);
    std::vector<int> numbers(1500000);
    std::vector<std::pair<long, int>> records(400000);
    for (int &number : numbers) {
        number = random() % 1000000000;
    }
    for (auto &record : records) {
        record = {random() % 100000, random() % 100};
    }
    std::sort(numbers.begin(), numbers.end());
    std::stable_sort(records.begin(), records.end(),
                     [](auto &left, auto &right) { return left.first > right.first; });
    long sum = 0;
    for (auto [key, weight] : records) {
        sum += weight * (std::lower_bound(numbers.begin(), numbers.end(), key * 9973) - numbers.begin());
    }
    std::printf("%ld\n", sum);
}
