"""Big numbers, fractions, and many short lines of output."""
from fractions import Fraction

product = 1
for number in range(1, 12000):
    product *= number
print(product % 1000000007, pow(3, 2**2000 + 1, 2**2203 - 1) % 1000)
print(float(sum(Fraction(1, number) for number in range(1, 4000))))
for number in range(150000):
    print(number, number * number)
