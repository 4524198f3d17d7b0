local lengths = {1}

local function chain(n)
  local known = lengths[n]
  if known ~= nil then return known end
  local next = 3 * n + 1
  if n % 2 == 0 then next = n / 2 end
  local length = chain(next) + 1
  lengths[n] = length
  return length
end

local longest = 0
for n = 1, 400000 do longest = math.max(longest, chain(n)) end
print(longest)
