-- Change a series, if nobody has since it was read. Answers 1 if the change is stored.
local head, members, stamps, records = unpack(KEYS)
local change = cjson.decode(ARGV[1])

local next_stamp = redis.call('LINDEX', stamps, change.seen)
if next_stamp == change.stamp then return 1 end
if redis.call('LLEN', stamps) ~= change.seen then return 0 end

redis.call('RPUSH', stamps, change.stamp)
redis.call('SET', head, change.head)
for _, member in ipairs(change.members) do redis.call('HSET', members, unpack(member)) end
if change.dealt_by ~= '' then redis.call('HSET', records, change.dealt_by, ARGV[2]) end
return 1
