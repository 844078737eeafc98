-- A tournament at one instant, with or without the progress of its round. False once it is deleted.
local plan, state, feed, progress, history = unpack(KEYS)
if redis.call('EXISTS', plan) == 0 then return false end
local now, _, _, owed = round_clock(state)
local revision, document = unpack(redis.call('HMGET', state, 'revision', 'document'))
local episodes = ARGV[1] == 'progress' and redis.call('HVALS', progress) or {}
local acts = redis.call('LLEN', history)
return {revision or '', document or '', finished(state), now, owed, acts, last_cursor(feed), episodes}
