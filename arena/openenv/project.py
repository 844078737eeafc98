"""Clean Arena's own packaging, as a checkout or an installed wheel has it."""

import re
import tomllib
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, distribution, version
from pathlib import Path

import tomli_w
from msgspec import Struct

_NAME = "clean-arena"
_ROOT = Path(__file__).parents[2]


class Project(Struct, frozen=True, kw_only=True):
    version: str
    description: str
    license: str
    license_text: str
    requires_python: str
    dependencies: list[str]
    extras: dict[str, list[str]]
    scripts: dict[str, str]

    def pyproject(self) -> str:
        """For a copy of the package that has its tasks inside it."""
        extras = {extra: sorted(each) for extra, each in sorted(self.extras.items()) if extra != "dev"}
        return tomli_w.dumps(
            {
                "build-system": {"requires": ["hatchling>=1.27"], "build-backend": "hatchling.build"},
                "project": {
                    "name": _NAME,
                    "version": self.version,
                    "description": self.description,
                    "license": self.license,
                    "requires-python": self.requires_python,
                    "dependencies": sorted(self.dependencies),
                    "optional-dependencies": extras,
                    "scripts": self.scripts,
                },
                "tool": {"hatch": {"build": {"targets": {"wheel": {"packages": ["arena"]}}}}},
            }
        )

    def constraints(self) -> str:
        """The installed versions of the direct dependencies."""
        pins = []
        for name in sorted(re.split(r"[^\w.-]", each)[0] for each in self.dependencies):
            with suppress(PackageNotFoundError):
                pins.append(f"{name}=={version(name)}\n")
        return "".join(pins)


def this_project() -> Project:
    """A checkout's own file comes first: its installed metadata is only as new as its last install."""
    file = _ROOT / "pyproject.toml"
    stated = tomllib.loads(file.read_text("utf-8")).get("project", {}) if file.is_file() else {}
    if stated.get("name") != _NAME:
        return _installed()
    return Project(
        version=stated["version"],
        description=stated["description"],
        license=stated["license"],
        license_text=(_ROOT / "LICENSE").read_text("utf-8"),
        requires_python=stated["requires-python"],
        dependencies=stated["dependencies"],
        extras=stated["optional-dependencies"],
        scripts=stated["scripts"],
    )


def _installed() -> Project:
    installed = distribution(_NAME)
    by_extra: dict[str, list[str]] = {extra: [] for extra in installed.metadata.get_all("Provides-Extra", [])}
    by_extra[""] = []
    for requirement in installed.requires or ():
        wanted, _, extra = requirement.partition("; extra == ")
        by_extra[extra.strip("'\"")].append(wanted)
    return Project(
        version=installed.version,
        description=installed.metadata["Summary"],
        license=installed.metadata["License-Expression"],
        license_text=installed.read_text("licenses/LICENSE") or "",
        requires_python=installed.metadata["Requires-Python"],
        dependencies=by_extra.pop(""),
        extras=by_extra,
        scripts={each.name: each.value for each in installed.entry_points.select(group="console_scripts")},
    )
