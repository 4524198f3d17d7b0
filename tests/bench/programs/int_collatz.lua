local steps = 0
for start = 150000, 1, -1 do
  local x = start
  while x ~= 1 do
    if x % 2 == 0 then x = x / 2 else x = 3 * x + 1 end
    steps = steps + 1
  end
end
print(steps)
