local function class()
  local methods = {}
  methods.__index = methods
  return methods
end

local Literal, Variable, Operation = class(), class(), class()

function Literal:evaluate() return self.value end

function Variable:evaluate(scope) return scope[self.name] end

function Operation:evaluate(scope)
  local left = self.left:evaluate(scope)
  local right = self.right:evaluate(scope)
  if self.symbol == "+" then return left + right end
  if self.symbol == "-" then return left - right end
  return left * right % 1009
end

local function build(depth, salt)
  if depth == 0 then
    if salt % 3 == 0 then return setmetatable({value = salt % 10}, Literal) end
    return setmetatable({name = ({"width", "height"})[salt % 2 + 1]}, Variable)
  end
  return setmetatable({symbol = ({"+", "-", "*"})[salt % 3 + 1],
                       left = build(depth - 1, salt * 5 % 97), right = build(depth - 1, salt + 7)}, Operation)
end

local tree = build(8, 1)
local scope = {}
local total = 0
for i = 0, 19999 do
  scope.width = i % 100
  scope.height = i % 37
  total = total + tree:evaluate(scope)
end
print(total)
