// Goes wrong in the way that the first letter of its input names, or else works. A comment names
// each line that a test expects in a trace.
#include <algorithm>
#include <cstdio>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#define SEPARATE __attribute__((noipa))

namespace school {

template <typename Mark> struct Register {
    std::vector<Mark> marks;

    SEPARATE Mark checked(size_t index) const {
        return marks.at(index); /* checked */
    }
    SEPARATE Mark operator[](size_t index) const {
        return marks[index] + 1; /* unchecked */
    }
};

SEPARATE void refuse(const std::string &reason) {
    throw std::runtime_error(reason); /* refuse */
}

} // namespace school

SEPARATE int work() {
    std::map<std::string, int> counts;
    std::vector<int> numbers;
    for (int number = 0; number < 20; number++) {
        counts[std::to_string(number % 7)]++;
        numbers.push_back(number * 37 % 11);
    }
    std::sort(numbers.begin(), numbers.end(), [](int left, int right) { return left > right; });
    try {
        school::refuse("caught");
    } catch (const std::exception &) {
        std::printf("%d %zu %.2f\n", numbers[0], counts.size(), numbers[1] / 3.0); /* prints */
    }
    return 0;
}

int main() {
    school::Register<int> empty;
    switch (std::getchar()) {
    case 'c':
        return empty.checked(5); /* main checked */
    case 'u':
        return empty[0]; /* main unchecked */
    case 't':
        school::refuse("no"); /* main throw */
    }
    return work();
}
