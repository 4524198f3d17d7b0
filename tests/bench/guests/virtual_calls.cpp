// Evaluates an expression tree through virtual calls, shared pointers and std::function.
#include <cstdio>
#include <functional>
#include <memory>

struct node {
    virtual ~node() = default;
    virtual unsigned long value(unsigned long x) const = 0;
};
using tree = std::shared_ptr<node>;

struct variable : node {
    unsigned long value(unsigned long x) const override { return x; }
};

struct constant : node {
    unsigned long number;
    explicit constant(unsigned long number) : number(number) {}
    unsigned long value(unsigned long) const override { return number; }
};

template <class operation> struct binary : node {
    tree left, right;
    binary(tree left, tree right) : left(left), right(right) {}
    unsigned long value(unsigned long x) const override {
        return operation()(left->value(x), right->value(x));
    }
};

int main() {
    unsigned state = 1;
    std::function<tree(int)> grow = [&](int depth) -> tree {
        unsigned choice = (state = state * 1103515245 + 12345) >> 16;
        if (depth == 0) {
            return choice % 2 ? tree(new variable) : tree(new constant(choice));
        }
        tree left = grow(depth - 1), right = grow(depth - 1);
        switch (choice % 3) {
        case 0:
            return std::make_shared<binary<std::plus<>>>(left, right);
        case 1:
            return std::make_shared<binary<std::multiplies<>>>(left, right);
        default:
            return std::make_shared<binary<std::bit_xor<>>>(left, right);
        }
    };
    unsigned long sum = 0;
    for (int round = 0; round < 3000; round++) {
        tree root = grow(7);
        for (unsigned long x = 0; x < 60; x++) {
            sum += root->value(x);
        }
    }
    std::printf("%lu\n", sum);
}
