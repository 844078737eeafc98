-- Move the end of a run's lease. 0 if the run is finished.
local leases = KEYS[1]
local id, lease_ms = ARGV[1], tonumber(ARGV[2])

local stored = redis.call('HGET', leases, id)
if not stored then return 0 end
local lease = cjson.decode(stored)
lease.until_ms = now_ms() + lease_ms
redis.call('HSET', leases, id, cjson.encode(lease))
return 1
