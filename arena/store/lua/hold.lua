-- Give an episode to a connection, unless its tournament has been deleted meanwhile.
local plan, holders = unpack(KEYS)
if redis.call('EXISTS', plan) == 1 then redis.call('HSET', holders, unpack(ARGV)) end
