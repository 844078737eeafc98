-- The events after a cursor; false if the feed no longer holds them all, or never came that far.
local feed = KEYS[1]
local since, most = tonumber(ARGV[1]), ARGV[2]

local last = last_cursor(feed)
if since == last then return {} end
if since > last then return false end
local first = string.format('0-%d', since + 1)
local entries = redis.call('XRANGE', feed, first, '+', 'COUNT', most)
if entries[1][1] ~= first then return false end

local events = {}
for index, entry in ipairs(entries) do events[index] = entry[2][2] end
return events
