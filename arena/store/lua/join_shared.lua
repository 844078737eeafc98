local shared = KEYS[1]
local lifetime_ms, member, most = unpack(ARGV)

local length = redis.call('LLEN', shared)
if length == 0 then return 'gone' end
if redis.call('LPOS', shared, member) then return 'stored' end
if length > tonumber(most) then return 'full' end

redis.call('RPUSH', shared, member)
redis.call('PEXPIRE', shared, lifetime_ms)
return 'stored'
