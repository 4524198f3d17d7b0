// Sorts the same numbers twice. Cost shows insertion sort on its
// own lines, and std::sort among the library's functions.
#include <bits/stdc++.h>
using namespace std;

void insertion_sort(vector<int> &numbers) {
    for (size_t end = 1; end < numbers.size(); end++) {
        for (size_t at = end; at > 0 && numbers[at - 1] > numbers[at]; at--) {
            swap(numbers[at - 1], numbers[at]);
        }
    }
}

int main() {
    mt19937 random(1);
    vector<int> ours(2000);
    for (int &number : ours) number = random() % 10000;
    vector<int> theirs = ours;

    insertion_sort(ours);
    sort(theirs.begin(), theirs.end());
    cout << (ours == theirs ? "They agree" : "They differ") << '\n';
}
