local sum = 0
for i = 100000000, 1, -1 do sum = sum + i end
print(string.format("%.0f", sum))
