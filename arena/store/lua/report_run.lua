-- Keep the first report of a run, with the edits that are still to become steps. Answers the one that stands.
local plan, outcomes, edits, outputs = unpack(KEYS)
local field, drop_field, outcome, its_edits, output = unpack(ARGV)

if redis.call('EXISTS', plan) == 0 then return false end
if redis.call('HEXISTS', outcomes, field) == 0 then
  redis.call('HSET', edits, field, its_edits)
  redis.call('HSET', outputs, drop_field, output)
  redis.call('HSET', outcomes, field, outcome)
end
return redis.call('HGET', outcomes, field)
