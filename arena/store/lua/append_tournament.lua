-- A step, its progress, its feed event and, if it is the last, its result: one write.
-- `entry` and `standing` come without their closing brackets, so that the time can go in before them.
local log, state, progress, results, feed, tally, engines, passes, barred, holders, attempts, bests = unpack(KEYS)
local stored = KEYS[13]
local place, entry, round, field, standing, event, result, name, token_hash, connection, told, engine = unpack(ARGV)
local drop_field, warmup_attempt, warmup_score, entrant, budget = unpack(ARGV, 13)

local refused = refusal(log, place, entry)
if refused then return refused end
if redis.call('HGET', passes, name) ~= token_hash or redis.call('SISMEMBER', barred, name) == 1 then return 'stale' end
if connection ~= '' and redis.call('HGET', holders, field) ~= connection then return 'stale' end
local now, open_round, deadline = round_clock(state)
if open_round ~= round or now >= deadline then return 'closed' end
-- The reply names the deadline, so one that has moved is read again first.
if told ~= '' and tonumber(told) ~= deadline then return 'stale' end
local size = #entry + #result
if budget ~= '' and (redis.call('HGET', stored, entrant) or 0) + size > tonumber(budget) then return 'over' end
if not use_session(13, 17) then return 'stale' end

local at = string.format(',"at":%.3f}', now / 1000)
local is_header = place == '0'
redis.call('RPUSH', log, entry .. at .. (is_header and '' or ']'))
redis.call('HINCRBY', stored, entrant, size)
redis.call('HSET', progress, drop_field, standing .. at)
if is_header and warmup_attempt ~= '' then redis.call('HSET', attempts, drop_field, warmup_attempt) end
redis.call('SADD', engines, engine)
if connection == '' then redis.call('HDEL', holders, field) end
announce(feed, event)
if result == '' then return 'stored' end
redis.call('HSET', results, field, result)
keep_best(bests, drop_field, warmup_score)
redis.call('HINCRBY', tally, name, 1)
redis.call('HINCRBY', state, 'finished', 1)
local due = tonumber(redis.call('HGET', state, 'due'))
return due > 0 and finished(state) >= due and 'completed' or 'stored'
