"""The public surface as plain data. `python -m tests.compatibility.surface FILE` records it for a release."""

import inspect
import json
import re
import sys
from importlib import import_module
from pathlib import Path

from typer.main import get_command

from arena.cli import app as cli
from arena.drops.deal import deal
from arena.drops.tasks.catalogue import Catalogue
from arena.server.standalone import app as server
from arena.wire.records import digest

ROOT = Path(__file__).parents[2]
SEEDS = (0, 7)


def promised_names():
    """The table in the compatibility page, as {module: names}."""
    page = (ROOT / "docs/compatibility.md").read_text()
    rows = re.findall(r"^\| `([\w.]+)` \| (.*) \|$", page, re.MULTILINE)
    return {module: set(re.findall(r"`(\w+)`", names)) for module, names in rows}


def parameters_of(value):
    """[name, kind, default] for each parameter, or None for what takes none of its own."""
    try:
        parameters = inspect.signature(value).parameters.values()
    except (TypeError, ValueError):
        return None
    return [[each.name, each.kind.name, _default_of(each)] for each in parameters]


def _default_of(parameter):
    if parameter.default is parameter.empty:
        return "required"
    if isinstance(parameter.default, str | int | float | None):
        return repr(parameter.default)
    return "optional"


def python_names():
    found = {}
    for module, names in promised_names().items():
        for name in sorted(names):
            value = getattr(import_module(module), name)
            found[f"{module}:{name}"] = parameters_of(value)
            for member in _own_members(value):
                found[f"{module}:{name}.{member}"] = parameters_of(inspect.getattr_static(value, member))
    return found


def _own_members(value):
    """The public attributes of a class, but for those that it inherits from another library."""
    bases = [base for base in getattr(value, "__mro__", ()) if base.__module__.startswith("arena")]
    return sorted({name for base in bases for name in vars(base) if not name.startswith("_")})


def commands(command=None, path="arena"):
    """For each command: its arguments in order, its flags, and which of both are required."""
    command = command or get_command(cli)
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    options = [each for each in command.params if each.param_type_name == "option"]
    found = {
        path: {
            "arguments": [each.name for each in arguments],
            "flags": sorted(flag for each in options for flag in (*each.opts, *each.secondary_opts)),
            "required": sorted(each.opts[0] for each in command.params if each.required),
        }
    }
    for name, child in getattr(command, "commands", {}).items():
        found |= commands(child, f"{path} {name}")
    return found


def routes():
    found = set()
    for route in server.routes:
        path = re.sub(r"{[^}]*}", "{}", route.path)
        methods = getattr(route, "methods", None) or [type(route).__name__]
        found.update(f"{method} {path}" for method in methods)
    return sorted(found)


def dealt(task):
    """For each seed: the fingerprint, and a digest of the whole drop with its truth."""
    drops = [deal(Catalogue().get(task), seed, None) for seed in SEEDS]
    return [[drop.fingerprint, digest(drop.record())] for drop in drops]


if __name__ == "__main__":
    tasks = {task.key: dealt(task.key) for task in Catalogue().newest()}
    surface = {"python": python_names(), "commands": commands(), "routes": routes(), "tasks": tasks}
    sections = []
    for section, entries in surface.items():
        if isinstance(entries, dict):
            lines = [f"  {json.dumps(name)}: {json.dumps(value)}" for name, value in entries.items()]
            sections.append(f' "{section}": {{\n' + ",\n".join(lines) + "\n }")
        else:
            sections.append(f' "{section}": [\n' + ",\n".join(f'  "{each}"' for each in entries) + "\n ]")
    Path(sys.argv[1]).write_text("{\n" + ",\n".join(sections) + "\n}\n")
