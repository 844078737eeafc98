local session = KEYS[1]
local lifetime_ms, task, episode_key = unpack(ARGV)

-- No task has an empty id, so that field is free to stand for the latest episode of any.
redis.call('HSET', session, '', episode_key, task, episode_key)
redis.call('PEXPIRE', session, lifetime_ms)
