"""Function calls: plain and memoised recursion, and backtracking."""
from functools import lru_cache


def fibonacci(number):
    return number if number < 2 else fibonacci(number - 1) + fibonacci(number - 2)


@lru_cache(maxsize=None)
def paths(row, column):
    return 1 if row == 0 or column == 0 else (paths(row - 1, column) + paths(row, column - 1)) % 9973


def queens(size, placed):
    if len(placed) == size:
        return 1
    row = len(placed)
    return sum(
        queens(size, placed + [column])
        for column in range(size)
        if all(other != column and abs(other - column) != row - at for at, other in enumerate(placed))
    )


print(fibonacci(30), paths(200, 200), queens(8, []))
