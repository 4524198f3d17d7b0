"""Classes, attributes and floats: particles in a box, and a search tree."""
import math
from dataclasses import dataclass


@dataclass
class Vector:
    x: float
    y: float

    def __add__(self, other):
        return Vector(self.x + other.x, self.y + other.y)

    def turned(self, angle):
        cosine, sine = math.cos(angle), math.sin(angle)
        return Vector(self.x * cosine - self.y * sine, self.x * sine + self.y * cosine)


class Tree:
    def __init__(self, key):
        self.key, self.left, self.right = key, None, None

    def insert(self, key):
        side = "left" if key < self.key else "right"
        if getattr(self, side) is None:
            setattr(self, side, Tree(key))
        else:
            getattr(self, side).insert(key)

    def depth(self):
        return 1 + max(child.depth() if child else 0 for child in (self.left, self.right))


place, speed, tree = Vector(0, 0), Vector(1, 0), Tree(50000)
for step in range(200000):
    speed = speed.turned(step * 1e-4)
    place = place + speed
for step in range(30000):
    tree.insert(step * 7919 % 100003)
print(f"{place.x:.4f}", tree.depth())
