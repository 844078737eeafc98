-- Lease a runner a run whose lease has lapsed, or else the next new one. False if there is neither.
-- Leases go by the tournament's clock, and so not by the idle times that the group keeps.
local queue, leases = unpack(KEYS)
local runner, lease_ms = ARGV[1], tonumber(ARGV[2])
local GROUP = 'runners'

local function lease_of(id)
  return cjson.decode(redis.call('HGET', leases, id) or '{"takes":0,"until_ms":0}')
end

local function lapsed()
  for _, pending in ipairs(redis.call('XPENDING', queue, GROUP, '-', '+', 10000)) do
    if lease_of(pending[1]).until_ms <= now_ms() then
      return redis.call('XCLAIM', queue, GROUP, runner, 0, pending[1])[1]
    end
  end
end

local function new()
  local read = redis.call('XREADGROUP', 'GROUP', GROUP, runner, 'COUNT', 1, 'STREAMS', queue, '>')
  return read and read[1][2][1]
end

if redis.call('XLEN', queue) == 0 then return false end
-- Made here, because a restored queue has no group. The stream holds only the runs that are unfinished.
redis.pcall('XGROUP', 'CREATE', queue, GROUP, 0)
local entry = lapsed() or new()
if not entry then return false end
local lease = {runner = runner, takes = lease_of(entry[1]).takes + 1, until_ms = now_ms() + lease_ms}
redis.call('HSET', leases, entry[1], cjson.encode(lease))
return {entry[1], entry[2][2]}
