-- Put before every script. A script that fails keeps its earlier writes, so each checks first and writes last.
-- Documents and scores pass through as opaque strings, because Lua and cjson would round their numbers.

local function now_ms()
  local time = redis.call('TIME')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end

-- Why a log cannot take this entry at this place, or nil if it can. 'stored' answers a repeated write.
local function refusal(log, place, entry)
  local length = redis.call('LLEN', log)
  if length == tonumber(place) then return nil end
  if length == 0 then return 'gone' end
  if redis.call('LINDEX', log, place) == entry then return 'stored' end
  return 'stale'
end

-- Ids count 0-1, 0-2, ... so that a reader can tell when events were trimmed before it saw them.
local function announce(feed, event)
  redis.call('XADD', feed, 'MAXLEN', '~', 10000, '0-*', 'event', event)
end

local function last_cursor(feed)
  local last = redis.call('XREVRANGE', feed, '+', '-', 'COUNT', 1)[1]
  return last and tonumber(string.sub(last[1], 3)) or 0
end
