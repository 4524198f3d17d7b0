local function insert(node, key)
  if node == nil then return {key = key, left = nil, right = nil} end
  if key < node.key then node.left = insert(node.left, key)
  elseif key > node.key then node.right = insert(node.right, key) end
  return node
end

local function flatten(node, rest)
  if node == nil then return rest end
  return flatten(node.left, {key = node.key, next = flatten(node.right, rest)})
end

local checksum = 0
local key = 1
for _ = 1, 60 do
  local root = nil
  for _ = 1, 8000 do
    key = key * 75 % 65537
    root = insert(root, key)
  end
  local cell = flatten(root, nil)
  while cell ~= nil do
    checksum = (checksum * 3 + cell.key) % 1000003
    cell = cell.next
  end
end
print(checksum)
