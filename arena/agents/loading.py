"""From a name to an agent."""

import hashlib
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module, invalidate_caches
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from arena.client.loops import Agent
from arena.wire.errors import ArenaError, quoted, unknown

BUILT_IN = {
    "idle": "arena.agents.trivial:idle",
    "random": "arena.agents.trivial:random",
    "deleter": "arena.agents.cheats:Deleter",
    "blanker": "arena.agents.cheats:Blanker",
    "filler": "arena.agents.cheats:Filler",
    "thinner": "arena.agents.cheats:Thinner",
    "blind": "arena.agents.cheats:Blind",
    "rules": "arena.agents.rules:Rules",
    "detective": "arena.agents.detective:Detective",
    "voter": "arena.agents.statistician.voter:Voter",
    "statistician": "arena.agents.statistician:Statistician",
}
_WITH_A_MODEL = ("llm", "hybrid")
_FORMS = "Name your own as module:callable, path/to/file.py:callable or 'cmd:python solve.py {dir}'."


def load_agent(name: str) -> Agent:
    """A built-in agent, `module:callable`, `path/to/file.py:callable` or `cmd:COMMAND`.

    `llm` and `hybrid` take `:MODEL`. A module is looked for among the installed packages, and then in the
    current folder. A command is run on a drop folder. Raises `ArenaError` for any other name.
    """
    kind, _, rest = name.partition(":")
    if kind == "cmd":
        from arena.folders.agent import CommandAgent

        return CommandAgent.using(rest)
    if kind in _WITH_A_MODEL:
        from arena.agents.llm import Hybrid, ModelAgent, ModelSettings

        return (Hybrid if kind == "hybrid" else ModelAgent).using(ModelSettings.from_environment(rest))
    source, _, attribute = BUILT_IN.get(name, name).rpartition(":")
    if not source or not attribute:
        raise ArenaError(f"{unknown('agent', name, [*BUILT_IN, *_WITH_A_MODEL])} {_FORMS}")
    module = _load_file(Path(source).expanduser()) if source.endswith(".py") else _load_module(source)
    found: Any = module
    for part in attribute.split("."):
        if not hasattr(found, part):
            where = getattr(module, "__file__", None) or source
            raise ArenaError(f"{where}: {unknown('agent', attribute, _callables(module))}")
        found = getattr(found, part)
    if not callable(found):
        raise ArenaError(f"{name} is of type {type(found).__name__}; an agent is a function or a class.")
    agent: Agent = found
    return agent


def file_of(name: str) -> Path | None:
    """The file that a name gives, once `load_agent` has taken it. None for a model or a command."""
    if name.partition(":")[0] in (*_WITH_A_MODEL, "cmd"):
        return None
    source = BUILT_IN.get(name, name).rpartition(":")[0]
    path = source if source.endswith(".py") else getattr(sys.modules[source], "__file__", None)
    return Path(path).expanduser() if path else None


def _load_module(name: str) -> ModuleType:
    if not all(part.isidentifier() for part in name.replace("-", "_").split(".")):
        raise ArenaError(f"{quoted(name)} is not the name of a module. {_FORMS}")
    if not name.startswith("arena."):
        _search_last(Path.cwd())
    with _explained(name):
        return import_module(name)


def _load_file(path: Path) -> ModuleType:
    if not path.is_file():
        raise ArenaError(f"There is no file {path}.")
    # Named after its whole path, so that a file called json.py takes no other module's place.
    name = f"_arena_agent_{hashlib.sha256(bytes(path.resolve())).hexdigest()[:12]}"
    spec = spec_from_file_location(name, path.resolve())
    assert spec is not None and spec.loader is not None
    module = sys.modules[name] = module_from_spec(spec)
    _search_last(path.resolve().parent)
    with _explained(str(path)):
        spec.loader.exec_module(module)
    return module


def _search_last(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    invalidate_caches()


@contextmanager
def _explained(source: str) -> Iterator[None]:
    """Turn a failed import into one line, which tells a missing module from a fault inside it."""
    try:
        yield
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and f"{source}.".startswith(f"{error.name}."):
            raise ArenaError(f"There is no module {quoted(source)}, installed or in this folder.") from None
        frame = traceback.extract_tb(error.__traceback__)[-1]
        place = "" if isinstance(error, SyntaxError) else f" ({frame.filename}, line {frame.lineno})"
        reason = " ".join(str(error).split())
        raise ArenaError(f"Importing {source} failed: {type(error).__name__}: {reason}{place}") from error


def _callables(module: ModuleType) -> list[str]:
    return [name for name, value in vars(module).items() if callable(value) and not name.startswith("_")]
