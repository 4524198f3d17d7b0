# Python frees most objects as soon as nothing refers to them.
# These refer to each other, so they wait for the collector.
# Run it, and open Heap.
class Person:
    def __init__(self):
        self.friend = None


for _ in range(20000):
    ada, bob = Person(), Person()
    ada.friend, bob.friend = bob, ada
print("20000 pairs made")
