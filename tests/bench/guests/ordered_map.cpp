// Inserts, looks up and erases random keys in a std::map and a std::set.
#include <cstdio>
#include <map>
#include <random>
#include <set>

int main() {
    std::mt19937 random(1);
    std::map<int, long> totals;
    std::set<int> seen;
    long sum = 0;
    for (int step = 0; step < 600000; step++) {
        int key = random() % 50000;
        totals[key] += step;
        auto next = seen.lower_bound(key);
        if (next != seen.end() && step % 3 == 0) {
            sum += *next;
            seen.erase(next);
        } else {
            seen.insert(key);
        }
    }
    for (auto [key, total] : totals) {
        sum ^= key * total;
    }
    std::printf("%ld %zu\n", sum, seen.size());
}
