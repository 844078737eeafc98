local log = KEYS[1]
local place, entry, lifetime_ms = unpack(ARGV)

local refused = refusal(log, place, entry)
if refused then return refused end
if not use_session(1, 3) then return 'stale' end

redis.call('RPUSH', log, entry)
redis.call('PEXPIRE', log, lifetime_ms)
return 'stored'
