// Uses the parts of C++ that lean most on the machine, and prints what they give.
#include <algorithm>
#include <atomic>
#include <cmath>
#include <fstream>
#include <functional>
#include <iomanip>
#include <iostream>
#include <map>
#include <memory>
#include <mutex>
#include <random>
#include <sstream>
#include <stdexcept>
#include <unordered_map>
#include <vector>

struct Noisy {
    int depth;
    ~Noisy() { std::cout << "unwound " << depth << '\n'; }
};

static void descend(int depth) {
    Noisy noisy{depth};
    if (depth == 0) {
        throw std::range_error("the bottom");
    }
    descend(depth - 1);
}

static void exceptions() {
    try {
        try {
            descend(3);
        } catch (const std::runtime_error &error) {
            std::cout << "caught " << error.what() << '\n';
            throw;
        }
    } catch (...) {
        std::cout << "caught again\n";
    }
    int caught = 0;
    for (int index = 0; index < 60; index++) {
        try {
            caught -= std::vector<int>(index % 3).at(1);
        } catch (const std::out_of_range &) {
            caught++;
        }
    }
    std::cout << caught << " out of range\n";
}

struct Shape {
    virtual ~Shape() = default;
    virtual double area() const = 0;
};

template <int Sides> struct Polygon : Shape {
    double area() const override { return Sides / (4 * std::tan(M_PI / Sides)); }
};

static void objects() {
    std::vector<std::shared_ptr<Shape>> shapes{std::make_shared<Polygon<3>>(),
                                               std::make_shared<Polygon<7>>()};
    std::mutex mutex;
    std::atomic<long> calls{0};
    double total = 0;
    for (int index = 0; index < 2000; index++) {
        std::lock_guard<std::mutex> guard(mutex);
        total += shapes[index * index % 3 % 2]->area();
        calls++;
    }
    std::cout << std::setprecision(17) << total << " in " << calls << " calls\n";
}

static void containers() {
    std::mt19937_64 random(7);
    std::vector<unsigned long> numbers(3000);
    std::generate(numbers.begin(), numbers.end(), std::ref(random));
    std::sort(numbers.begin(), numbers.end());
    std::unordered_map<std::string, int> counts;
    for (unsigned long number : numbers) {
        counts[std::to_string(number % 1009)]++;
    }
    std::cout << std::hex << numbers[1500] << std::dec << ' ' << counts.size() << ' '
              << std::normal_distribution<float>()(random) << '\n';
}

static void streams() {
    std::map<std::string, long double> sums;
    std::string name;
    for (long double value; std::cin >> name >> value;) {
        sums[name] += std::sqrt(value);
    }
    std::ofstream out("sums.txt");
    for (const auto &[key, sum] : sums) {
        out << std::setw(8) << key << ' ' << std::fixed << std::setprecision(30) << sum << '\n';
    }
    out.close();
    std::cout << std::ifstream("sums.txt").rdbuf() << std::endl;
    std::cerr << sums.size() << " names\n";
}

int main() {
    std::ios::sync_with_stdio(false);
    exceptions();
    objects();
    containers();
    streams();
}
