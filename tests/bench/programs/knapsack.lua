local capacity = 10000
local best = {}
for w = 0, capacity do best[w] = 0 end
for item = 1, 800 do
  local weight = item * 37 % 211 + 1
  local value = item * 91 % 503
  for w = capacity, weight, -1 do
    if best[w - weight] + value > best[w] then best[w] = best[w - weight] + value end
  end
end
print(best[capacity])

local numbers = {}
for i = 0, 2999 do numbers[i + 1] = i * i * 31 % 10007 end
for i = 1, #numbers do
  for j = 1, #numbers - i do
    if numbers[j] > numbers[j + 1] then numbers[j], numbers[j + 1] = numbers[j + 1], numbers[j] end
  end
end
print(numbers[1501])

local primes = 0
for candidate = 2, 299999 do
  local isPrime = true
  local divisor = 2
  while isPrime and divisor * divisor <= candidate do
    if candidate % divisor == 0 then isPrime = false end
    divisor = divisor + 1
  end
  if isPrime then primes = primes + 1 end
end
print(primes)
