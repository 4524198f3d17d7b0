"""Sorting, binary search and itertools."""
import bisect
import itertools
import random

random.seed(2)
records = [(random.randrange(1000), random.random()) for _ in range(120000)]
records.sort()
keys = sorted((value for _, value in records), reverse=True)[::-1]
found = sum(bisect.bisect(keys, index / 100000) for index in range(100000))
rising = sum(order[0] < order[-1] for order in itertools.permutations(range(9)))
print(records[500], found, rising, max(itertools.accumulate(key for key, _ in records)))
