"""Clean Arena: agents compete at cleaning the same dirty table.

The names in `__all__` are the public surface. Each is imported when first used, so `import arena` is quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from arena.agents import load_agent
    from arena.client import AsyncClient, Client, Host, StepResult, follow
    from arena.local import Local
    from arena.wire.errors import ArenaError

    __version__: str

__all__ = [
    "ArenaError",
    "AsyncClient",
    "Client",
    "Host",
    "Local",
    "StepResult",
    "__version__",
    "follow",
    "load_agent",
]

_HOMES = {
    "ArenaError": "arena.wire.errors",
    "Local": "arena.local",
    "load_agent": "arena.agents",
    **dict.fromkeys(("AsyncClient", "Client", "Host", "StepResult", "follow"), "arena.client"),
}

# Hidden from type checkers, which would otherwise accept any misspelt name.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name == "__version__":
            return import_module("importlib.metadata").version("clean-arena")
        if name in _HOMES:
            return getattr(import_module(_HOMES[name]), name)
        raise AttributeError(f"module 'arena' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
