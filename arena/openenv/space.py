"""Writing the folder that `openenv push` and a Docker Space expect.

Clean Arena is on no package index, so the folder carries its source as a project of its own. That is made
from the installed package and its metadata, which a checkout and a wheel both have.
"""

import re
import shutil
import sys
from collections import defaultdict
from importlib.metadata import distribution, version
from pathlib import Path
from string import Template
from typing import Any

import tomli_w

from arena.drops.catalogue import BUILT_IN
from arena.wire.errors import ArenaError

_PACKAGE = Path(__file__).parents[1]
_TEMPLATE = Path(__file__).with_name("template")
_LITTER = shutil.ignore_patterns("__pycache__", ".*")


def write_space(folder: Path, port: int) -> None:
    """`folder` must be new or empty, and is left so if the writing fails."""
    try:
        if any(folder.resolve().is_relative_to(source.resolve()) for source in (_PACKAGE, BUILT_IN)):
            raise ArenaError(f"{folder} is inside the source that would be copied. Choose another folder.")
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise ArenaError(f"{folder} exists and is not an empty folder. Choose a new one.")
        folder.mkdir(parents=True, exist_ok=True)
        try:
            _fill_template(folder, port)
            _write_source(folder / "clean-arena")
        except BaseException:
            _empty(folder)
            raise
    except OSError as error:
        raise ArenaError(f"Cannot write {folder}: {error.strerror or error}.") from None


def _fill_template(folder: Path, port: int) -> None:
    values = {
        "port": port,
        "version": version("clean-arena"),
        # The pinned versions are known to exist for this Python.
        "python": f"{sys.version_info.major}.{sys.version_info.minor}",
    }
    for source in _TEMPLATE.rglob("*.in"):
        target = folder / source.relative_to(_TEMPLATE).with_suffix("")
        target.parent.mkdir(exist_ok=True)
        target.write_text(Template(source.read_text("utf-8")).substitute(values), "utf-8")


def _write_source(project: Path) -> None:
    shutil.copytree(_PACKAGE, project / "arena", ignore=_LITTER)
    shutil.copytree(BUILT_IN, project / "arena" / "catalogue", ignore=_LITTER, dirs_exist_ok=True)
    pyproject = _pyproject()
    (project / "pyproject.toml").write_text(tomli_w.dumps(pyproject), "utf-8")
    names = [re.split(r"[^\w.-]", each)[0] for each in pyproject["project"]["dependencies"]]
    (project / "constraints.txt").write_text("".join(f"{name}=={version(name)}\n" for name in names), "utf-8")
    if licence := distribution("clean-arena").read_text("licenses/LICENSE"):
        (project / "LICENSE").write_text(licence, "utf-8")


def _pyproject() -> dict[str, Any]:
    installed = distribution("clean-arena")
    by_extra: dict[str, list[str]] = defaultdict(list)
    for requirement in installed.requires or ():
        wanted, _, extra = requirement.partition("; extra == ")
        by_extra[extra.strip("'\"")].append(wanted)
    return {
        "build-system": {"requires": ["hatchling>=1.27"], "build-backend": "hatchling.build"},
        "project": {
            "name": installed.name,
            "version": installed.version,
            "description": installed.metadata["Summary"],
            "license": installed.metadata["License-Expression"],
            "requires-python": installed.metadata["Requires-Python"],
            "dependencies": by_extra.pop(""),
            "optional-dependencies": {extra: each for extra, each in by_extra.items() if extra != "dev"},
            "scripts": {each.name: each.value for each in installed.entry_points},
        },
        "tool": {"hatch": {"build": {"targets": {"wheel": {"packages": ["arena"]}}}}},
    }


def _empty(folder: Path) -> None:
    for entry in folder.iterdir():
        if entry.is_dir():
            shutil.rmtree(entry)
        else:
            entry.unlink()
