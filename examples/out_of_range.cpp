// This program has a bug. Run it to see which line throws.
#include <bits/stdc++.h>
using namespace std;

int steepest_rise(const vector<int> &heights) {
    int steepest = 0;
    for (size_t at = 0; at < heights.size(); at++) {
        steepest = max(steepest, heights.at(at + 1) - heights.at(at));
    }
    return steepest;
}

int main() {
    cout << steepest_rise({3, 1, 4, 1, 5, 9, 2, 6}) << '\n';
}
