-- A new list that expires. Answers 0 if it exists: nobody can guess its name, so that is a repeat.
local list, lifetime_ms = KEYS[1], ARGV[1]

if redis.call('EXISTS', list) == 1 then return 0 end
for place = 2, #ARGV do redis.call('RPUSH', list, ARGV[place]) end
redis.call('PEXPIRE', list, lifetime_ms)
return 1
