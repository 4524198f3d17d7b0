"""Loops and arithmetic: a sieve, trial division and Collatz steps."""
limit = 1_000_000
is_prime = [True] * limit
for number in range(2, 1001):
    if is_prime[number]:
        for multiple in range(number * number, limit, number):
            is_prime[multiple] = False
longest = 0
for start in range(1, 12000):
    steps = 0
    while start != 1:
        start = start // 2 if start % 2 == 0 else 3 * start + 1
        steps += 1
    longest = max(longest, steps)
print(sum(is_prime) - 2, longest)
