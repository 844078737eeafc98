-- Put before every script, after the clock (store/clock.py), which defines now_ms() and UP_UNTIL_MS.
-- A script that fails keeps its earlier writes, so each checks first and writes last.
-- Documents and scores pass through as opaque strings, because Lua and cjson would round their numbers.

-- Whatever touches an open round beats its heartbeat, as every worker does five times a second. A silence
-- longer than OUTAGE_MS means that the whole service was down.
local BEAT_MS, OUTAGE_MS = 250, 2000

-- The only way to read a deadline: the time, the open round ('0' if none), its deadline, and how much of that
-- is owed for outages that no move has yet announced. The beat that ends a silence also pays for it, so it
-- is paid once. The first beat at or past the deadline is the last, so a round that has shut stays shut.
local function round_clock(state)
  local now = now_ms()
  local open_round, deadline, owed, beat =
    unpack(redis.call('HMGET', state, 'open_round', 'deadline_ms', 'owed_ms', 'beat_ms'))
  if (open_round or '0') == '0' then return now, '0', 0, 0 end
  deadline, owed, beat = tonumber(deadline), tonumber(owed), math.max(tonumber(beat), UP_UNTIL_MS)
  if beat < deadline + owed then
    if now - beat > OUTAGE_MS then owed = owed + now - beat end
    -- A Redis that is too full to write takes no steps either, and that is an outage.
    if now - beat >= BEAT_MS or now >= deadline + owed then
      redis.pcall('HSET', state, 'beat_ms', now, 'owed_ms', owed)
    end
  end
  return now, open_round, deadline + owed, owed
end

-- The episodes of the round in play that are finished, without those of the disqualified.
local function finished(state)
  local all, forfeited = unpack(redis.call('HMGET', state, 'finished', 'forfeited'))
  return (all or 0) - (forfeited or 0)
end

-- Why a log cannot take this entry at this place, or nil if it can. 'stored' answers a repeated write.
-- Only the start is compared, because a tournament's entry is stored with its time at the end.
local function refusal(log, place, entry)
  local length = redis.call('LLEN', log)
  if length == tonumber(place) then return nil end
  if length == 0 then return 'gone' end
  if string.sub(redis.call('LINDEX', log, place) or '', 1, #entry) == entry then return 'stored' end
  return 'stale'
end

-- For a step that came through a session: false if the session has moved on to another episode; otherwise
-- true, and its keys are renewed. They follow the script's own keys, and three arguments follow its own.
local function use_session(own_keys, own_arguments)
  local field, episode_key, lifetime_ms = unpack(ARGV, own_arguments + 1)
  if not field then return true end
  if episode_key ~= '' and redis.call('HGET', KEYS[own_keys + 1], field) ~= episode_key then return false end
  for place = own_keys + 1, #KEYS do redis.call('PEXPIRE', KEYS[place], lifetime_ms) end
  return true
end

-- Note an attempt's score if it is the entrant's best at that drop. Outside a warm-up `score` is ''.
local function keep_best(bests, field, score)
  if score == '' then return end
  local best = redis.call('HGET', bests, field)
  if not best or tonumber(score) > tonumber(best) then redis.call('HSET', bests, field, score) end
end

-- Ids count 0-1, 0-2, ... so that a reader can tell when events were trimmed before it saw them.
local function announce(feed, event)
  redis.call('XADD', feed, 'MAXLEN', '~', 10000, '0-*', 'event', event)
end

local function last_cursor(feed)
  local last = redis.call('XREVRANGE', feed, '+', '-', 'COUNT', 1)[1]
  return last and tonumber(string.sub(last[1], 3)) or 0
end
