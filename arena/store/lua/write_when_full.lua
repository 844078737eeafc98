-- One small write to one key, which is taken even if Redis is over its `maxmemory`.
return redis.call(ARGV[1], KEYS[1], unpack(ARGV, 2))
