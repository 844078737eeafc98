-- A new list that expires. Its name is random, so one that exists is this same write, sent twice.
local list, lifetime_ms = KEYS[1], ARGV[1]

if redis.call('EXISTS', list) == 1 then return end
for place = 2, #ARGV do redis.call('RPUSH', list, ARGV[place]) end
redis.call('PEXPIRE', list, lifetime_ms)
