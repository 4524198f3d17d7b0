# Finds the longest Collatz chain twice. Run it, and open Cost
# to see what remembering earlier answers saves.
from functools import cache


def following(n):
    return 3 * n + 1 if n % 2 else n // 2


def length(n):
    steps = 1
    while n != 1:
        n = following(n)
        steps += 1
    return steps


@cache
def cached_length(n):
    return 1 if n == 1 else 1 + cached_length(following(n))


starts = range(1, 1000)
print(max(starts, key=length))
print(max(starts, key=cached_length))
