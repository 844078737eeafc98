"""The Lua scripts, from `lua/`."""

import hashlib
from importlib.resources import files


class Script:
    def __init__(self, name: str) -> None:
        folder = files("arena.store") / "lua"
        self.source = (folder / "prelude.lua").read_bytes() + (folder / f"{name}.lua").read_bytes()
        self.sha = hashlib.sha1(self.source, usedforsecurity=False).hexdigest()


APPEND_PRACTICE = Script("append_practice")
APPEND_CONTEST = Script("append_contest")
MOVE = Script("move")
LOOK = Script("look")
EVENTS = Script("events")
LAST_CURSOR = Script("last_cursor")
