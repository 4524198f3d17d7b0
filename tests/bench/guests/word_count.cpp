// Builds words, and counts them in a std::unordered_map of strings.
#include <algorithm>
#include <iostream>
#include <string>
#include <unordered_map>
#include <vector>

int main() {
    std::unordered_map<std::string, int> counts;
    unsigned state = 7;
    for (int index = 0; index < 2000000; index++) {
        state = state * 1664525 + 1013904223;
        std::string word = "word" + std::to_string((state >> 8) % 30011);
        if (state & 64) {
            std::reverse(word.begin(), word.end());
        }
        counts[word]++;
    }
    std::vector<std::pair<int, std::string>> ranked;
    for (auto &[word, count] : counts) {
        ranked.emplace_back(-count, word);
    }
    std::sort(ranked.begin(), ranked.end());
    std::cout << ranked.size() << ' ' << ranked[0].second << ' ' << -ranked[0].first << '\n';
}
