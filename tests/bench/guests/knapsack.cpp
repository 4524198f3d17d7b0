// Dynamic programming with std::max and std::min: a knapsack, and an edit distance.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

static long knapsack(int capacity, int items) {
    std::vector<long> best(capacity + 1);
    for (int item = 0; item < items; item++) {
        int weight = 1 + std::rand() % 500, value = std::rand() % 1000;
        for (int room = capacity; room >= weight; room--) {
            best[room] = std::max(best[room], best[room - weight] + value);
        }
    }
    return best[capacity];
}

static int edit_distance(const std::string &from, const std::string &to) {
    std::vector<std::vector<int>> cost(from.size() + 1, std::vector<int>(to.size() + 1));
    for (size_t row = 0; row <= from.size(); row++) {
        for (size_t column = 0; column <= to.size(); column++) {
            cost[row][column] =
                row == 0 || column == 0
                    ? row + column
                    : std::min({cost[row - 1][column] + 1, cost[row][column - 1] + 1,
                                cost[row - 1][column - 1] + (from[row - 1] != to[column - 1])});
        }
    }
    return cost.back().back();
}

int main() {
    std::string from, to;
    for (int index = 0; index < 4000; index++) {
        from += 'a' + std::rand() % 4;
        to += 'a' + std::rand() % 4;
    }
    long value = knapsack(100000, 1500);
    std::printf("%ld %d\n", value, edit_distance(from, to));
}
