"""Dynamic programming on lists of lists."""
import random


def common_length(first, second):
    best = [[0] * (len(second) + 1) for _ in range(len(first) + 1)]
    for row, letter in enumerate(first):
        for column, other in enumerate(second):
            if letter == other:
                best[row + 1][column + 1] = best[row][column] + 1
            else:
                best[row + 1][column + 1] = max(best[row][column + 1], best[row + 1][column])
    return best[-1][-1]


random.seed(1)
print(common_length(random.choices("ACGT", k=1300), random.choices("ACGT", k=1300)))
