-- Whole keys at one instant: for each its type, its time to live in ms (negative if none) and its items.
local function events(key)
  local items = {}
  for _, entry in ipairs(redis.call('XRANGE', key, '-', '+')) do
    items[#items + 1] = entry[1]
    items[#items + 1] = entry[2][2]
  end
  return items
end

local readers = {
  none = function() return {} end,
  string = function(key) return {redis.call('GET', key)} end,
  list = function(key) return redis.call('LRANGE', key, 0, -1) end,
  set = function(key) return redis.call('SMEMBERS', key) end,
  hash = function(key) return redis.call('HGETALL', key) end,
  stream = events,
}

local found = {}
for index, key in ipairs(KEYS) do
  local kind = redis.call('TYPE', key).ok
  found[index] = {kind, redis.call('PTTL', key), readers[kind](key)}
end
return found
