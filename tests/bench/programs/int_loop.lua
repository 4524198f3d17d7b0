local sum = 0
for i = 0, 39999999 do sum = sum + i end
print(string.format("%.0f", sum))
