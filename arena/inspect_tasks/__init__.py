"""The tasks for Inspect AI: `inspect eval arena/tools` and `inspect eval arena/folder`."""

from arena.inspect_tasks.in_folder import folder
from arena.inspect_tasks.with_tools import tools

__all__ = ["folder", "tools"]
