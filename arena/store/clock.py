"""The clock that tournaments are timed by."""

import time

_REDIS_TIME = """
local function now_ms()
  local time = redis.call('TIME')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end
local UP_UNTIL_MS = 0
"""


class Clock:
    """Real time. Scripts read it from Redis, so that all workers agree on every deadline.

    A test passes a subclass in `Settings` to move time. No flag, variable, request or key in Redis chooses
    another clock, so nobody can move that of `arena serve`.
    """

    def now(self) -> float:
        """This worker's idea of the time, in Unix seconds. It is for display, and decides nothing."""
        return time.time()

    def lua(self) -> str:
        """Lua that is put before every script, and defines two names.

        `now_ms()` is the time. The service counts as having been up until `UP_UNTIL_MS` even without a
        heartbeat, which lets a clock skip ahead without that being taken for an outage.
        """
        return _REDIS_TIME
