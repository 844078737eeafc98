-- Replace a tournament's state, if nobody has since it was read, and announce the move.
-- Answers 'stored', 'stale', or the place of an entrant whose name is taken.
local state, revisions, progress, tally, entrants, tokens, names, passes, barred, amendments, history, feed =
  unpack(KEYS)
local move = cjson.decode(ARGV[1])

if redis.call('SISMEMBER', revisions, move.revision) == 1 then return 'stored' end
local _, was_open, _, owed = round_clock(state)
local revision, round = unpack(redis.call('HMGET', state, 'revision', 'round'))
if (revision or '') ~= move.seen.revision or owed ~= move.seen.owed_ms then return 'stale' end
for place, entrant in ipairs(move.entrants) do
  local number, _, _, name_key = unpack(entrant)
  if (redis.call('HGET', names, name_key) or number) ~= number then return place end
end

redis.call('SADD', revisions, move.revision)
redis.call('HSET', state, 'revision', move.revision, 'document', move.document, 'round', move.round,
  'open_round', move.open_round, 'deadline_ms', move.deadline_ms, 'owed_ms', 0, 'due', move.due)
if move.open_round ~= was_open then redis.call('HSET', state, 'beat_ms', move.seen.now_ms) end
if move.round ~= round then
  redis.call('HSET', state, 'finished', 0)
  redis.call('DEL', progress, tally)
end

for _, entrant in ipairs(move.entrants) do
  local number, document, name, name_key, token_hash = unpack(entrant)
  redis.call('HSET', entrants, number, document)
  redis.call('HSET', tokens, token_hash, number)
  redis.call('HSET', names, name_key, number)
  redis.call('HSET', passes, name, token_hash)
end
local forfeited = 0
redis.call('DEL', barred)
for _, name in ipairs(move.barred) do
  redis.call('SADD', barred, name)
  forfeited = forfeited + (redis.call('HGET', tally, name) or 0)
end
redis.call('HSET', state, 'forfeited', forfeited)

if move.amendment ~= '' then redis.call('RPUSH', amendments, move.amendment) end
for _, act in ipairs(move.acts) do redis.call('RPUSH', history, act) end
for _, event in ipairs(move.events) do announce(feed, event) end
return 'stored'
