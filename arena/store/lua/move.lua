-- Replace a tournament's state, if nobody has since it was read, and announce the move.
local state, feed, progress, entrants, tokens, names = unpack(KEYS)
local expected, revision, document, open_round, deadline_ms, due, number, entrant, token, name = unpack(ARGV, 1, 10)

local current, was_open = unpack(redis.call('HMGET', state, 'revision', 'open_round'))
if current == revision then return 'stored' end
if (current or '') ~= expected then return 'stale' end
if entrant ~= '' and (redis.call('HGET', names, name) or number) ~= number then return 'name_taken' end

redis.call('HSET', state, 'revision', revision, 'document', document,
  'open_round', open_round, 'deadline_ms', deadline_ms, 'due', due)
if open_round ~= '0' and open_round ~= was_open then
  redis.call('HSET', state, 'finished', 0)
  redis.call('DEL', progress)
end
if entrant ~= '' then
  redis.call('HSET', entrants, number, entrant)
  redis.call('HSET', tokens, token, number)
  redis.call('HSET', names, name, number)
end
for index = 11, #ARGV do announce(feed, ARGV[index]) end
return 'stored'
