-- A step, its progress, its feed event and, if it is the last, its result: one write.
local log, state, progress, results, feed = unpack(KEYS)
local place, entry, round, field, standing, event, result = unpack(ARGV)

local refused = refusal(log, place, entry)
if refused then return refused end
local open_round, deadline_ms, due = unpack(redis.call('HMGET', state, 'open_round', 'deadline_ms', 'due'))
if open_round ~= round or now_ms() >= tonumber(deadline_ms) then return 'closed' end

redis.call('RPUSH', log, entry)
redis.call('HSET', progress, field, standing)
announce(feed, event)
if result == '' then return 'stored' end
redis.call('HSET', results, field, result)
return redis.call('HINCRBY', state, 'finished', 1) >= tonumber(due) and 'completed' or 'stored'
