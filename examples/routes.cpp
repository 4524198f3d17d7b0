// Dijkstra's algorithm. The input has the numbers of towns and
// roads, and then each road's two towns and its length.
// input: 5 6
// input: 0 1 7
// input: 0 2 2
// input: 2 1 3
// input: 1 3 1
// input: 2 3 9
// input: 3 4 4
#include <bits/stdc++.h>
using namespace std;

int main() {
    int towns, count;
    cin >> towns >> count;
    vector<vector<pair<int, int>>> roads(towns);
    for (int a, b, length; count-- > 0 && cin >> a >> b >> length;) {
        roads[a].push_back({b, length});
        roads[b].push_back({a, length});
    }

    vector<bool> reached(towns);
    priority_queue<pair<long, int>> nearest;
    nearest.push({0, 0});
    while (!nearest.empty()) {
        auto [minus_distance, town] = nearest.top();
        nearest.pop();
        if (reached[town]) continue;
        reached[town] = true;
        cout << "Town " << town << ": " << -minus_distance << '\n';
        for (auto [next, length] : roads[town]) {
            nearest.push({minus_distance - length, next});
        }
    }
}
