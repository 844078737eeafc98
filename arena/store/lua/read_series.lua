-- A series at one instant: its head and its members.
local head, members = unpack(KEYS)
return {redis.call('GET', head) or '', redis.call('HVALS', members)}
