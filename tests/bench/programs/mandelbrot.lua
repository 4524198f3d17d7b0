local function escape(cx, cy)
  local x, y, steps = 0, 0, 0
  while steps < 200 and x * x + y * y <= 4 do
    x, y = x * x - y * y + cx, 2 * x * y + cy
    steps = steps + 1
  end
  return steps
end

local total = 0
for row = 0, 449 do
  for column = 0, 449 do total = total + escape(column / 150 - 2, row / 225 - 1) end
end
print(total)
