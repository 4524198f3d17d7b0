"""Dijkstra's algorithm with heapq, and a search of a grid with a deque."""
import heapq
from collections import defaultdict, deque


def shortest(roads):
    distance, nearest = {}, [(0, 0)]
    while nearest:
        length, town = heapq.heappop(nearest)
        if town not in distance:
            distance[town] = length
            for other, step in roads[town]:
                if other not in distance:
                    heapq.heappush(nearest, (length + step, other))
    return sum(distance.values())


def flood(size):
    seen, waiting = {(0, 0)}, deque([(0, 0)])
    while waiting:
        x, y = waiting.popleft()
        for cell in (x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1):
            if 0 <= cell[0] < size and 0 <= cell[1] < size and cell not in seen and (x * y) % 11 != 7:
                seen.add(cell)
                waiting.append(cell)
    return len(seen)


roads = defaultdict(list)
for road in range(120000):
    roads[road % 30011].append((road * road % 30011, road * 37 % 1000))
print(shortest(roads), flood(350))
