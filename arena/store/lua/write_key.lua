-- A whole key, as read_keys.lua gave it. It is replaced, so that a write sent twice does no harm.
local key, kind, lifetime_ms = KEYS[1], ARGV[1], tonumber(ARGV[2])
local adders = {string = 'SET', list = 'RPUSH', set = 'SADD'}

redis.call('DEL', key)
for place = 3, #ARGV, adders[kind] and 1 or 2 do
  if kind == 'hash' then
    redis.call('HSET', key, ARGV[place], ARGV[place + 1])
  elseif kind == 'stream' then
    redis.call('XADD', key, ARGV[place], 'event', ARGV[place + 1])
  else
    redis.call(adders[kind], key, ARGV[place])
  end
end
if lifetime_ms > 0 then redis.call('PEXPIRE', key, lifetime_ms) end
