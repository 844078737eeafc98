-- A log's length, the memory that it takes, its header, and its entries after a step if they are few bytes.
-- The memory is 0 on a Redis that does not tell it.
local log, after, light_bytes = KEYS[1], tonumber(ARGV[1]), tonumber(ARGV[2])

local length = redis.call('LLEN', log)
if length <= after then return false end
local header = after == 0 and redis.call('LINDEX', log, 0) or ''
if length == after + 1 then return {length, 0, header, {}} end
local size = tonumber(redis.pcall('MEMORY', 'USAGE', log, 'SAMPLES', 0)) or 0
if size > light_bytes then return {length, size, header, {}} end
return {length, size, header, redis.call('LRANGE', log, after + 1, -1)}
