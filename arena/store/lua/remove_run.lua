-- Take a run off the queue. One that is withdrawn, not finished, can be queued again.
local queue, leases, queued, edits = unpack(KEYS)
local id, field, drop_field, how = unpack(ARGV)

if redis.call('XDEL', queue, id) == 0 then return end
redis.call('XACK', queue, 'runners', id)
redis.call('HDEL', leases, id)
if how == 'finished' then
  redis.call('HDEL', edits, field)
elseif redis.call('HINCRBY', queued, drop_field, -1) == 0 then
  redis.call('HDEL', queued, drop_field)
end
