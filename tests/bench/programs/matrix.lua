local function makeMatrix(size, scale)
  local rows = {}
  for i = 1, size do
    local row = {}
    for j = 1, size do row[j] = ((i - 1) * scale + j - 1) % 10 end
    rows[i] = row
  end
  return rows
end

local function multiply(a, b, size)
  local product = makeMatrix(size, 0)
  for i = 1, size do
    for j = 1, size do
      local sum = 0
      for k = 1, size do sum = sum + a[i][k] * b[k][j] end
      product[i][j] = sum
    end
  end
  return product
end

local size = 150
local trace = 0
for round = 1, 6 do
  local product = multiply(makeMatrix(size, round), makeMatrix(size, 7), size)
  for i = 1, size do trace = trace + product[i][i] end
end
print(trace)
