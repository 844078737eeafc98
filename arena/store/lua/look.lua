-- A tournament at one instant, with or without the progress of its round.
local state, feed, progress = unpack(KEYS)
local revision, document, finished = unpack(redis.call('HMGET', state, 'revision', 'document', 'finished'))
local episodes = ARGV[1] == 'progress' and redis.call('HVALS', progress) or {}
return {revision or '', document or '', tonumber(finished or 0), now_ms(), last_cursor(feed), episodes}
