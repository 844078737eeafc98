"""The Lua scripts, from `lua/`."""

import hashlib
from functools import lru_cache
from importlib.resources import files


class Script:
    """A Redis that cannot write refuses a script that `only_writes` before it runs.

    A script that checks the deadline needs that: while the heartbeat cannot be written the deadline keeps
    moving, and the writer would be told for ever that its picture is stale.

    One that runs `when_full` may write to a Redis that is over its `maxmemory`.
    """

    def __init__(self, name: str, *, only_writes: bool = False, when_full: bool = False) -> None:
        folder = files("arena.store") / "lua"
        self._shebang = b"#!lua\n" if only_writes else b""
        if when_full:
            self._shebang = b"#!lua flags=allow-oom\n"
        self._body = (folder / "prelude.lua").read_bytes() + (folder / f"{name}.lua").read_bytes()
        self.with_clock = lru_cache(maxsize=1)(self._with_clock)

    def _with_clock(self, clock_lua: str) -> tuple[str, bytes]:
        """The SHA-1 and the source of the script, with `Clock.lua()` before it."""
        source = self._shebang + clock_lua.encode() + self._body
        return hashlib.sha1(source, usedforsecurity=False).hexdigest(), source


READ_LOG = Script("read_log")
CREATE_LIST = Script("create_list")
APPEND_PRACTICE = Script("append_practice")
APPEND_TOURNAMENT = Script("append_tournament", only_writes=True)
MOVE = Script("move", only_writes=True)
MOVE_WHEN_FULL = Script("move", when_full=True)
WRITE_WHEN_FULL = Script("write_when_full", when_full=True)
NOW = Script("now")
LOOK = Script("look")
EVENTS = Script("events")
LAST_CURSOR = Script("last_cursor")
SET_FIELD = Script("set_field")
RECORD_RESULT = Script("record_result", when_full=True)
READ_SERIES = Script("read_series")
CHANGE_SERIES = Script("change_series")
CHANGE_SERIES_WHEN_FULL = Script("change_series", when_full=True)
HAND_IN = Script("hand_in", only_writes=True)
QUEUE_RUNS = Script("queue_runs", only_writes=True)
TAKE_RUN = Script("take_run", only_writes=True)
RENEW_RUN = Script("renew_run", only_writes=True)
REPORT_RUN = Script("report_run", only_writes=True)
REMOVE_RUN = Script("remove_run", only_writes=True)
