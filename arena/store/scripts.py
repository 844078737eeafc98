"""The Lua scripts, from `lua/`."""

import hashlib
from importlib.resources import files


class Script:
    """A Redis that cannot write refuses a script that `only_writes` before it runs.

    A script that checks the deadline needs that: while the heartbeat cannot be written the deadline keeps
    moving, and the writer would be told for ever that its picture is stale.
    """

    def __init__(self, name: str, *, only_writes: bool = False) -> None:
        folder = files("arena.store") / "lua"
        body = (folder / "prelude.lua").read_bytes() + (folder / f"{name}.lua").read_bytes()
        self.source = b"#!lua\n" + body if only_writes else body
        self.sha = hashlib.sha1(self.source, usedforsecurity=False).hexdigest()


APPEND_PRACTICE = Script("append_practice")
APPEND_CONTEST = Script("append_contest", only_writes=True)
MOVE = Script("move", only_writes=True)
LOOK = Script("look")
EVENTS = Script("events")
LAST_CURSOR = Script("last_cursor")
