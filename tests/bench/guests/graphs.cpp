// Shortest paths with a priority queue, and components with union-find.
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <queue>
#include <vector>

constexpr int size = 100000;
static std::vector<std::pair<int, int>> roads[size];
static int leader[size];

static int find(int town) {
    return leader[town] == town ? town : leader[town] = find(leader[town]);
}

static long total_distance(int start) {
    std::vector<long> distance(size, -1);
    std::priority_queue<std::pair<long, int>> nearest;
    nearest.push({0, start});
    while (!nearest.empty()) {
        auto [closeness, town] = nearest.top();
        nearest.pop();
        if (distance[town] < 0) {
            distance[town] = -closeness;
            for (auto [next, length] : roads[town]) {
                if (distance[next] < 0) {
                    nearest.push({closeness - length, next});
                }
            }
        }
    }
    return std::accumulate(distance.begin(), distance.end(), 0L);
}

int main() {
    std::iota(leader, leader + size, 0);
    for (int road = 0; road < 3 * size; road++) {
        int from = std::rand() % size, to = std::rand() % size, length = std::rand() % 1000;
        roads[from].push_back({to, length});
        roads[to].push_back({from, length});
        int root = find(to);
        leader[find(from)] = root;
    }
    long sum = find(0);
    for (int start = 0; start < 4; start++) {
        sum += total_distance(start);
    }
    std::printf("%ld\n", sum);
}
