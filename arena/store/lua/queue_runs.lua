-- Queue runs, each unless it was queued before. The first argument is '' or the length of the history that has
-- been seen to, and the rest come in threes: the drop's field, the attempt and the run.
local plan, queue, queued = unpack(KEYS)

if redis.call('EXISTS', plan) == 0 then return end
for place = 2, #ARGV, 3 do
  local field, attempt, run = unpack(ARGV, place, place + 2)
  if tonumber(redis.call('HGET', queued, field) or 0) == attempt - 1 then
    -- A backup copies a stream's `event` field.
    redis.call('XADD', queue, '*', 'event', run)
    redis.call('HSET', queued, field, attempt)
  end
end
if ARGV[1] ~= '' then redis.call('HSET', queued, 'acts', ARGV[1]) end
