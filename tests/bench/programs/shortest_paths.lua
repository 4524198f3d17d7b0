local floor = math.floor
local Heap = {}
Heap.__index = Heap

function Heap:isEmpty() return #self.items == 0 end

function Heap:add(entry)
  local items = self.items
  local at = #items + 1
  items[at] = entry
  while at > 1 do
    local parent = floor(at / 2)
    if items[parent].cost <= entry.cost then break end
    items[at] = items[parent]
    at = parent
  end
  items[at] = entry
end

function Heap:take()
  local items = self.items
  local first = items[1]
  local count = #items - 1
  local last = items[count + 1]
  items[count + 1] = nil
  local at = 1
  while 2 * at <= count do
    local child = 2 * at
    if child < count and items[child + 1].cost < items[child].cost then child = child + 1 end
    if last.cost <= items[child].cost then break end
    items[at] = items[child]
    at = child
  end
  if count > 0 then items[at] = last end
  return first
end

local function farthest(graph, start)
  local known = {}
  local heap = setmetatable({items = {}}, Heap)
  local worst = 0
  heap:add({node = start, cost = 0})
  while not heap:isEmpty() do
    local entry = heap:take()
    if not known[entry.node] then
      known[entry.node] = true
      worst = entry.cost
      local links = graph[entry.node]
      for i = 1, #links do heap:add({node = links[i].node, cost = worst + links[i].cost}) end
    end
  end
  return worst
end

local size = 10000
local graph = {}
for node = 0, size - 1 do
  local links = {}
  for i = 1, 5 do links[i] = {node = (node * i * 7 + i) % size, cost = (node + i * i) % 23 + 1} end
  graph[node] = links
end
local total = 0
for start = 0, 11 do total = total + farthest(graph, start) end
print(total)
