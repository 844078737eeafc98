-- Replace a tournament's state, if nobody has since it was read, and announce the move.
-- Answers 'stored', 'stale', or the place of an entrant whose name is taken.
local plan, state, revisions, progress, tally, entrants, tokens, names, passes, barred = unpack(KEYS)
local amendments, announcements, history, feed = unpack(KEYS, 11)
local move = cjson.decode(ARGV[1])

-- Take the old names out of every key that has them. All go before any new one comes, as two may swap.
local function rename()
  local tallies = {}
  for place, renaming in ipairs(move.renamings) do
    tallies[place] = redis.call('HGET', tally, renaming.old)
    redis.call('HDEL', tally, renaming.old)
    redis.call('HDEL', passes, renaming.old)
    redis.call('HDEL', names, renaming.old_key)
  end
  for place, renaming in ipairs(move.renamings) do
    if tallies[place] then redis.call('HSET', tally, renaming.new, tallies[place]) end
    for _, field in ipairs(renaming.progress_fields) do
      local document = redis.call('HGET', progress, field)
      if document then
        local after_name = string.find(document, ',"round":', 1, true)
        redis.call('HSET', progress, field, '{"name":' .. renaming.new_json .. string.sub(document, after_name))
      end
    end
  end
  for _, rewritten in ipairs(move.rewritten_acts) do redis.call('LSET', history, unpack(rewritten)) end
  -- No reader gets this event, and the gap that it leaves sends each of them a new snapshot.
  announce(feed, move.events[1])
  redis.call('XTRIM', feed, 'MAXLEN', 0)
end

if redis.call('EXISTS', plan) == 0 then return 'stale' end
if redis.call('SISMEMBER', revisions, move.revision) == 1 then return 'stored' end
local _, was_open, _, owed = round_clock(state)
local revision, round = unpack(redis.call('HMGET', state, 'revision', 'round'))
if (revision or '') ~= move.seen.revision or owed ~= move.seen.owed_ms then return 'stale' end
local given_up = {}
for _, renaming in ipairs(move.renamings) do given_up[renaming.old_key] = true end
for place, entrant in ipairs(move.entrants) do
  local number, _, _, name_key = unpack(entrant)
  if not given_up[name_key] and (redis.call('HGET', names, name_key) or number) ~= number then return place end
end

redis.call('SADD', revisions, move.revision)
redis.call('HSET', state, 'revision', move.revision, 'document', move.document, 'round', move.round,
  'open_round', move.open_round, 'deadline_ms', move.deadline_ms, 'owed_ms', 0, 'due', move.due)
if move.open_round ~= was_open then redis.call('HSET', state, 'beat_ms', move.seen.now_ms) end
if move.round ~= round then
  redis.call('HSET', state, 'finished', 0)
  redis.call('DEL', progress, tally)
end

if #move.renamings > 0 then rename() end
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
if move.announcement ~= '' then redis.call('RPUSH', announcements, move.announcement) end
for _, act in ipairs(move.acts) do redis.call('RPUSH', history, act) end
for _, event in ipairs(move.events) do announce(feed, event) end
return 'stored'
