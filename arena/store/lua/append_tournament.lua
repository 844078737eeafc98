-- A step, its progress, its feed event and, if it is the last, its result: one write.
local log, state, progress, results, feed, tally, engines, passes, barred, holders = unpack(KEYS)
local place, entry, round, field, standing, event, result, name, token_hash, connection, told, engine = unpack(ARGV)

local refused = refusal(log, place, entry)
if refused then return refused end
if redis.call('HGET', passes, name) ~= token_hash or redis.call('SISMEMBER', barred, name) == 1 then return 'stale' end
if connection ~= '' and redis.call('HGET', holders, field) ~= connection then return 'stale' end
local now, open_round, deadline = round_clock(state)
if open_round ~= round or now >= deadline then return 'closed' end
-- The reply names the deadline, so one that has moved is read again first.
if told ~= '' and tonumber(told) ~= deadline then return 'stale' end
if not use_session(10, 12) then return 'stale' end

redis.call('RPUSH', log, entry)
redis.call('HSET', progress, field, standing)
redis.call('SADD', engines, engine)
if connection == '' then redis.call('HDEL', holders, field) end
announce(feed, event)
if result == '' then return 'stored' end
redis.call('HSET', results, field, result)
redis.call('HINCRBY', tally, name, 1)
redis.call('HINCRBY', state, 'finished', 1)
return finished(state) >= tonumber(redis.call('HGET', state, 'due')) and 'completed' or 'stored'
