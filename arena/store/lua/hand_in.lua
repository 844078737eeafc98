-- Make a program an entrant's latest. The one that it had when the round in play opened is kept as `before`.
local plan, state, programs, archives = unpack(KEYS)
local latest_field, before_field, hash, archive = unpack(ARGV)

if redis.call('EXISTS', plan) == 0 then return end
local round = tonumber(redis.call('HGET', state, 'round') or 0)
local latest, before = unpack(redis.call('HMGET', programs, latest_field, before_field))
if latest and cjson.decode(latest).hash == hash then return end

-- First, since it is the write that a full Redis refuses.
redis.call('HSET', archives, hash, archive)
if latest and cjson.decode(latest).round < round then
  before = latest
  redis.call('HSET', programs, before_field, before)
end
local document = string.format('{"hash":"%s","size":%d,"at":%.3f,"round":%d}', hash, #archive, now_ms() / 1000, round)
redis.call('HSET', programs, latest_field, document)
for _, kept in ipairs(redis.call('HKEYS', archives)) do
  if kept ~= hash and not (before and cjson.decode(before).hash == kept) then redis.call('HDEL', archives, kept) end
end
