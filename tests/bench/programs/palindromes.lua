local sub = string.sub

local function reverse(text)
  local reversed = ""
  for i = #text, 1, -1 do reversed = reversed .. sub(text, i, i) end
  return reversed
end

local found = 0
local digits = {}
for number = 1, 600000 do
  local text = tostring(number * 7)
  if text == reverse(text) then found = found + 1 end
  local first = sub(text, 1, 2)
  digits[first] = (digits[first] or 0) + 1
end
print(found)
print(digits["14"])
