local size = 64

local function emptyGrid()
  local grid = {}
  for y = 1, size do
    local row = {}
    for x = 1, size do row[x] = false end
    grid[y] = row
  end
  return grid
end

local function neighbours(grid, x, y)
  local count = 0
  for dy = -1, 1 do
    for dx = -1, 1 do
      if dx ~= 0 or dy ~= 0 then
        local nx, ny = x + dx, y + dy
        if nx >= 1 and nx <= size and ny >= 1 and ny <= size and grid[ny][nx] then count = count + 1 end
      end
    end
  end
  return count
end

local grid = emptyGrid()
for i = 0, size * size - 1 do grid[math.floor(i / size) + 1][i % size + 1] = i * i % 11 < 4 end
local alive = 0
for _ = 1, 300 do
  local next = emptyGrid()
  for y = 1, size do
    for x = 1, size do
      local count = neighbours(grid, x, y)
      next[y][x] = count == 3 or (count == 2 and grid[y][x])
      if next[y][x] then alive = alive + 1 end
    end
  end
  grid = next
end
print(alive)
