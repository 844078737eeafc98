-- The result of an episode that its round's end cut short. The first to be recorded stands.
local plan, results, bests = unpack(KEYS)
local field, result, drop_field, warmup_score = unpack(ARGV)

if redis.call('EXISTS', plan) == 0 then return end
if redis.call('HSETNX', results, field, result) == 1 then keep_best(bests, drop_field, warmup_score) end
