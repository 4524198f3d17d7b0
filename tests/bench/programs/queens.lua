local abs = math.abs
local n = 10
local columns = {}

local function isSafe(row, column)
  for earlier = 1, row - 1 do
    local other = columns[earlier]
    if other == column or abs(other - column) == row - earlier then return false end
  end
  return true
end

local function solve(row)
  if row > n then return 1 end
  local count = 0
  for column = 1, n do
    if isSafe(row, column) then
      columns[row] = column
      count = count + solve(row + 1)
    end
  end
  return count
end

local total = 0
for _ = 1, 8 do total = total + solve(1) end
print(total)
