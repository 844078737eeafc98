"""What made a result: the agent's settings and source files, and the versions that it ran on."""

import inspect
import platform
from functools import cache
from importlib.metadata import version
from pathlib import Path

from msgspec import Struct

from arena.agents.llm import provider_of
from arena.agents.loading import file_of
from arena.client.loops import Agent
from arena.eval.sources import BUILT_IN_AGENTS, Sources, sources_of, sources_of_command
from arena.folders.agent import command_of

_LIBRARIES = ("ftfy", "numpy", "pandas", "phonenumbers", "rapidfuzz", "scipy")
# Release 1.0.0 hashed only the file in which the agent was defined, and recorded no name for it.
_MAIN_FILE = "source"


class Provenance(Struct, frozen=True, kw_only=True):
    settings: dict[str, str]
    sources: Sources
    versions: dict[str, str]

    @classmethod
    def of_first_release(cls, settings: dict[str, str]) -> "Provenance":
        """From a line of release 1.0.0, which kept all three in its settings."""
        rest = dict(settings)
        versions = {"arena": rest.pop("arena", "unknown")}
        sources = {_MAIN_FILE: rest.pop(_MAIN_FILE)} if _MAIN_FILE in rest else {}
        return cls(settings=rest, sources=sources, versions=versions)

    @property
    def covers_imports(self) -> bool:
        return "python" in self.versions

    def change_since(self, then: "Provenance", agent: str) -> str | None:
        """In words, how this differs from the agent that made an earlier result. Versions may differ."""
        for name in sorted(then.settings.keys() | self.settings.keys()):
            old, new = then.settings.get(name, "unset"), self.settings.get(name, "unset")
            if old != new:
                return f"the {name} of {agent} was {old} and is now {new}"
        if not then.covers_imports:
            is_built_in = self.sources.keys() == {BUILT_IN_AGENTS}
            is_same = set(then.sources.values()) <= set(self.sources.values())
            return None if is_built_in or is_same else f"the source of {agent} has changed"
        for name, digest in then.sources.items():
            if self.sources.get(name) != digest:
                return f"{name}, which {agent} uses, has changed"
        return None


def provenance_of(agent: Agent, name: str, loaded_as: str | None, seconds: float | None) -> Provenance:
    """`loaded_as` is what `load_agent` was given, if it gave the agent. `seconds` is a suite's time limit."""
    settings = {} if loaded_as in (None, name) else {"agent": str(loaded_as)}
    if provider := provider_of(agent):
        settings |= provider.settings.published()
    if command := command_of(agent):
        settings["seconds"] = f"{seconds or command.seconds:g}"
        sources = sources_of_command(command.arguments)
    else:
        files = [file_of(loaded_as) if loaded_as else None, _defining_file(agent)]
        sources = sources_of([path for path in files if path and path.is_file()])
    return Provenance(settings=settings, sources=sources, versions=_versions())


def _defining_file(agent: Agent) -> Path | None:
    function = getattr(agent, "func", agent)
    code = getattr(function, "__code__", None)
    name = code.co_filename if code else getattr(inspect.getmodule(function), "__file__", None)
    return Path(name) if name else None


@cache
def _versions() -> dict[str, str]:
    libraries = {name: version(name) for name in _LIBRARIES}
    return {"arena": version("clean-arena"), "python": platform.python_version(), **libraries}
