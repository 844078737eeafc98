"""Which files a program is made of. They are found by reading it, so an import inside a function counts."""

import ast
import hashlib
import re
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec
from itertools import pairwise
from os.path import isfile
from pathlib import Path

# By file name, the start of the file's SHA-256.
Sources = dict[str, str]

BUILT_IN_AGENTS = "arena/agents"
_ARENA = Path(__file__).resolve().parents[1]
_LIBRARY_FOLDERS = ("site-packages", "dist-packages")
_WORD = re.compile(r"[\w./\\-]+")
_SCRIPT_SUFFIXES = {".py", ".sh", ".js", ".mjs", ".cjs", ".ts", ".r", ".rb", ".jl", ".sql"}


def sources_of(files: Sequence[Path], modules: Iterable[str] = ()) -> Sources:
    """These files and modules, the modules that they import, the scripts that they name, and so on.

    Installed libraries are left out, but for a package that one of `files` is in.
    """
    starts = [path.resolve() for path in files]
    waiting = starts + [path for name in modules for path in _module_files(f"{name}.__main__", [Path.cwd()])]
    own_packages = {_library_package(path) for path in waiting}
    folders = list(dict.fromkeys(path.parent for path in starts if not path.is_relative_to(_ARENA)))
    found: set[Path] = set()
    while waiting:
        path = waiting.pop()
        if path in found or _library_package(path) not in (None, *own_packages):
            continue
        found.add(path)
        if not path.is_relative_to(_ARENA):
            waiting += _files_used_by(path, folders)
    return _digests(found, folders)


def sources_of_command(arguments: Sequence[str]) -> Sources:
    """The program, the files among its arguments, the module after `-m`, and all that those use."""
    files = []
    for argument in arguments:
        files += [Path(name) for name in (argument, argument.partition("=")[2]) if isfile(name)]  # noqa: PTH113
        files += _scripts_named(argument, [Path.cwd()])
    if program := shutil.which(arguments[0]):
        files.append(Path(program))
    return sources_of(files, [name for flag, name in pairwise(arguments) if flag == "-m"])


def _digest(paths: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in paths:
        with suppress(OSError):
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def _digests(paths: set[Path], folders: Sequence[Path]) -> Sources:
    """Names are relative, so that the program can move and a result shows nobody's home folder."""
    by_name: dict[str, list[Path]] = {}
    for path in sorted(paths):
        if not path.is_relative_to(_ARENA):
            base = next((folder for folder in folders if path.is_relative_to(folder)), path.parent)
            by_name.setdefault(path.relative_to(base).as_posix(), []).append(path)
    sources = {name: _digest(files) for name, files in by_name.items()}
    if any(path.is_relative_to(_ARENA) for path in paths):
        sources[BUILT_IN_AGENTS] = _built_in_digest()
    return sources


@cache
def _built_in_digest() -> str:
    return _digest(sorted((_ARENA / "agents").rglob("*.py")))


def _library_package(path: Path) -> str | None:
    """The installed package that a file is in, if it is not ours."""
    for folder, package in pairwise(path.parts):
        if folder in _LIBRARY_FOLDERS and not path.is_relative_to(_ARENA):
            return package
    return None


def _files_used_by(path: Path, folders: Sequence[Path]) -> list[Path]:
    if path.suffix.lower() not in _SCRIPT_SUFFIXES:
        return []
    nearby = [path.parent, *folders, Path.cwd()]
    used: list[Path] = []
    with suppress(OSError, SyntaxError, ValueError):
        source = path.read_bytes()
        if path.suffix == ".py":
            for node in ast.walk(ast.parse(source)):
                used += _files_of_node(node, path, nearby)
        else:
            used += _scripts_named(source.decode(errors="replace"), nearby)
    return used


def _files_of_node(node: ast.AST, path: Path, nearby: Sequence[Path]) -> Iterator[Path]:
    match node:
        case ast.Import(names=names):
            for alias in names:
                yield from _module_files(alias.name, nearby)
        case ast.ImportFrom(module=module, names=names, level=level):
            places = path.parents[level - 1 : level] if level else nearby
            for alias in names:
                yield from _module_files(f"{module}.{alias.name}" if module else alias.name, places)
            if level:
                yield from (place / "__init__.py" for place in places)
        case ast.Call(args=[ast.Constant(value=str(text)), *_], func=function):
            if ast.unparse(function).endswith(("import_module", "__import__")):
                yield from _module_files(text, nearby)
        case ast.Constant(value=str(text)) if _WORD.fullmatch(text):
            yield from _scripts_named(text, nearby)


def _module_files(name: str, folders: Sequence[Path]) -> Iterator[Path]:
    """The file of each module along a dotted name. Nothing is imported."""
    first, *rest = name.split(".")
    spec = PathFinder.find_spec(first, list(map(str, folders))) if first else None
    if (spec is None or not spec.has_location) and first.isidentifier():
        spec = _installed_module(first) or spec
    while spec is not None:
        if spec.has_location and spec.origin:
            yield Path(spec.origin).resolve()
        places = list(spec.submodule_search_locations or ())
        spec = PathFinder.find_spec(rest.pop(0), places) if rest and places else None


def _installed_module(name: str) -> ModuleSpec | None:
    if name in sys.stdlib_module_names:
        return None
    try:
        return find_spec(name)
    except ValueError:
        return None


def _scripts_named(text: str, folders: Sequence[Path]) -> Iterator[Path]:
    for word in set(_WORD.findall(text)):
        if Path(word).suffix.lower() in _SCRIPT_SUFFIXES:
            # Unlike `Path.is_file`, it takes a name that is too long for no file.
            yield from ((folder / word).resolve() for folder in folders if isfile(folder / word))  # noqa: PTH113
