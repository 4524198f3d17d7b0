local min, byte = math.min, string.byte

local function word(length, step)
  local letters = {}
  for i = 0, length - 1 do letters[i + 1] = string.char(97 + (i * i * step + i) % 7) end
  return table.concat(letters)
end

local function distance(a, b)
  local previous = {}
  for j = 0, #b do previous[j + 1] = j end
  for i = 1, #a do
    local current = {i}
    for j = 1, #b do
      local cost = 1
      if byte(a, i) == byte(b, j) then cost = 0 end
      current[j + 1] = min(previous[j + 1] + 1, current[j] + 1, previous[j] + cost)
    end
    previous = current
  end
  return previous[#b + 1]
end

print(distance(word(2000, 3), word(2200, 5)))
