-- Bring the ledger of practice up to date (store/ledger.py). It is told each key's whole size and not what was
-- added, so a report that is lost or sent twice does no harm.
-- Answers the total, the totals of the owners asked about, and the keys that the caller is to delete.
local expiries, records, totals, finished = unpack(KEYS)
local report = cjson.decode(ARGV[1])
local ALL, BATCH = 'all', 500

-- Keys expire by Redis's own time, whatever the clock of tournaments says.
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local expiry = now + report.lifetime_ms
local idle_expiry = expiry - report.idle_ms
local doomed = {}

local function total(owner) return tonumber(redis.call('HGET', totals, owner) or 0) end

local function add(owner, size)
  for _, field in ipairs({owner, ALL}) do
    if redis.call('HINCRBY', totals, field, string.format('%d', size)) == 0 then redis.call('HDEL', totals, field) end
  end
end

-- In `finished` the score is the owner, and equal scores are ordered by member, which begins with the expiry.
local function finished_member(key, expires_at) return string.format('%015d %s', expires_at, key) end

-- Returns the size that the key had.
local function forget(key)
  local record = redis.call('HGET', records, key)
  local expires_at = tonumber(redis.call('ZSCORE', expiries, key) or 0)
  redis.call('ZREM', expiries, key)
  if not record then return 0 end
  local owner, size = string.match(record, '(%d+) (%d+)')
  add(owner, -size)
  redis.call('ZREM', finished, finished_member(key, expires_at))
  redis.call('HDEL', records, key)
  return tonumber(size)
end

local function doom(key)
  forget(key)
  table.insert(doomed, key)
end

local function oldest(until_ms) return redis.call('ZRANGE', expiries, 0, until_ms, 'BYSCORE', 'LIMIT', 0, BATCH) end

for _, key in ipairs(oldest(now)) do forget(key) end

for _, written in ipairs(report.written) do
  local key, owner, size, is_finished = unpack(written)
  size = math.max(size, forget(key))
  add(owner, size)
  redis.call('HSET', records, key, string.format('%s %d', owner, size))
  redis.call('ZADD', expiries, expiry, key)
  if is_finished then redis.call('ZADD', finished, owner, finished_member(key, expiry)) end
end

local owner_totals = {}
for place, owner in ipairs(report.owners) do
  local function is_short() return total(owner) > report.owner_mark or total(ALL) > report.total_mark end
  while #doomed < BATCH and is_short() do
    local member = redis.call('ZRANGE', finished, owner, owner, 'BYSCORE', 'LIMIT', 0, 1)[1]
    if not member or tonumber(string.sub(member, 1, 15)) > idle_expiry then break end
    redis.call('ZREM', finished, member)
    doom(string.sub(member, 17))
  end
  owner_totals[place] = total(owner)
end

local wanted = total(ALL) - report.bytes_to_free
for _, key in ipairs(report.bytes_to_free > 0 and oldest(idle_expiry) or {}) do
  if total(ALL) > wanted then doom(key) end
end

-- The ledger itself goes with the last key that it counts.
local last_expiry = redis.call('ZRANGE', expiries, -1, -1, 'WITHSCORES')[2]
if last_expiry then
  for _, key in ipairs(KEYS) do redis.call('PEXPIREAT', key, last_expiry) end
end
return {total(ALL), owner_totals, doomed}
