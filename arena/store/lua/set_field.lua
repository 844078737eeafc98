-- Set a field of one of a tournament's hashes, unless the tournament has been deleted meanwhile.
local plan, hash = unpack(KEYS)
if redis.call('EXISTS', plan) == 1 then redis.call('HSET', hash, unpack(ARGV)) end
