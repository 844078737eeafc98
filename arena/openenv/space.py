"""Writing the folder that `openenv push` and a Docker Space expect.

Clean Arena is on no package index, so the folder carries its source as a project of its own.
"""

import shutil
import sys
from pathlib import Path
from string import Template

from arena.drops.tasks.loader import BUILT_IN
from arena.openenv.project import Project, this_project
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
            project = this_project()
            _fill_template(folder, port, project.version)
            _write_source(folder / "clean-arena", project)
        except BaseException:
            _empty(folder)
            raise
    except OSError as error:
        raise ArenaError(f"Cannot write {folder}: {error.strerror or error}.") from None


def _fill_template(folder: Path, port: int, version: str) -> None:
    values = {
        "port": port,
        "version": version,
        # The pinned versions are known to exist for this Python.
        "python": f"{sys.version_info.major}.{sys.version_info.minor}",
    }
    for source in _TEMPLATE.rglob("*.in"):
        target = folder / source.relative_to(_TEMPLATE).with_suffix("")
        target.parent.mkdir(exist_ok=True)
        target.write_text(Template(source.read_text("utf-8")).substitute(values), "utf-8")


def _write_source(folder: Path, project: Project) -> None:
    shutil.copytree(_PACKAGE, folder / "arena", ignore=_LITTER)
    shutil.copytree(BUILT_IN, folder / "arena" / "catalogue", ignore=_LITTER, dirs_exist_ok=True)
    (folder / "pyproject.toml").write_text(project.pyproject(), "utf-8")
    (folder / "constraints.txt").write_text(project.constraints(), "utf-8")
    (folder / "LICENSE").write_text(project.license_text, "utf-8")


def _empty(folder: Path) -> None:
    for entry in folder.iterdir():
        if entry.is_dir():
            shutil.rmtree(entry)
        else:
            entry.unlink()
