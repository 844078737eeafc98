"""Reading a task from its TOML file. Every error names the file and the key."""

import math
import re
import tomllib
from collections.abc import Sequence
from datetime import date
from functools import cache, partial
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from arena.drops.random_stream import Stream
from arena.drops.tasks.packs import Pack, pack_from, pack_problems
from arena.drops.tasks.spec import Task
from arena.drops.tasks.validation import problems
from arena.drops.tasks.variants import Variants
from arena.wire.errors import ArenaError, one_line, unknown
from arena.wire.records import FORMAT

_PACKAGE = Path(__file__).parents[2]
# A wheel carries the catalogue inside the package; a checkout keeps it at its root.
BUILT_IN = _PACKAGE / "catalogue" if (_PACKAGE / "catalogue").is_dir() else _PACKAGE.parent / "tasks"
BUILT_IN_PACK = "builtin"

_PLAIN_NAME = re.compile(r"\w[\w.-]*")
_SHEET_KEY = re.compile(r"tables\[\d+\]\.(pair\.dirty|pair\.truth|clean|dirty)")


def load_task(path: Path, vocabularies: Sequence[Path] = ()) -> Task:
    """Read a task. Vocabularies are looked for in `vocabularies/` beside it, then in the folders given."""
    document = read_toml(path)
    if isinstance(document.get("format"), int) and document["format"] > FORMAT:
        raise _mistake(path, "format", f"This release reads format {FORMAT}. Upgrade clean-arena.")
    if "changes" in document:
        raise _mistake(path, "changes", f"This is a pack, not a task. Move it to {path.parent / 'packs'}.")
    if "extends" in document:
        document = _extended(document, path)
    packs = _packs(document.pop("packs"), path) if "packs" in document else ()
    if any(pack.private for pack in packs):
        document["private"] = True
    resolver = _Resolver(path, [path.parent / "vocabularies", *vocabularies])
    try:
        resolved = resolver.resolve(document, "")
    except RecursionError:
        raise _mistake(path, "top level", "Nested too deeply, or a vocabulary names itself.") from None
    try:
        return _varying(resolved, packs) if "variants" in resolved else _task(resolved, packs)
    except ArenaError as error:
        raise ArenaError(f"{path}: {error.message}") from None


def load_pack(path: Path) -> Pack:
    """Read a pack and try its SQL. Raises `ArenaError` naming the file, the entry and the cause."""
    return parse_pack(_read_bytes(path), path)


def parse_pack(content: bytes, path: Path) -> Pack:
    """As `load_pack`, for the bytes of the file that messages call `path`."""
    pack = pack_from(_parse_toml(content, path), path)
    for key, reason in pack_problems(pack):
        raise _mistake(path, key, reason)
    return pack


@cache
def built_in_pack() -> Pack:
    path = BUILT_IN / "packs" / f"{BUILT_IN_PACK}.toml"
    return pack_from(read_toml(path), path)


def _packs(names: object, path: Path) -> tuple[Pack, ...]:
    """Each is the built-in one, or a file in `packs/` beside the task."""
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise _mistake(path, "packs", f'Expected a list of names, such as ["{BUILT_IN_PACK}", "mine"].')
    files = {file.stem: file for file in sorted((path.parent / "packs").glob("*.toml"))}
    packs = []
    for name in names:
        if name == BUILT_IN_PACK:
            packs.append(built_in_pack())
        elif name in files:
            packs.append(load_pack(files[name]))
        else:
            where = f"The pack NAME is the file {path.parent / 'packs' / 'NAME.toml'}."
            raise _mistake(path, "packs", f"{unknown('pack', name, {BUILT_IN_PACK: None} | files)} {where}")
    return tuple(packs)


def _extended(document: dict[str, Any], path: Path) -> dict[str, Any]:
    """The built-in task that `extends` names, with this file's top-level keys in place of its own."""
    files = {file.stem: file for file in sorted(BUILT_IN.glob("*.toml"))}
    name = str(document.pop("extends"))
    if name not in files:
        raise _mistake(path, "extends", unknown("built-in task", name, files))
    return read_toml(files[name]) | document


def variant_of(task: Task, stream: Stream) -> Task:
    """The task with an option drawn for each of its variants."""
    if task.variants is None:
        return task
    try:
        document = task.variants.filled(lambda name, options: stream.fork(name).below(options, 1)[0])
        return _task(document, task.packs or ())
    except ArenaError as error:
        raise ArenaError(f"Task {task.id}, with the variants of this seed: {error.message}") from None


def _varying(document: dict[str, Any], packs: tuple[Pack, ...]) -> Task:
    """Loading tries every option, though not every combination of them."""
    options = document.pop("variants")
    if not isinstance(options, dict) or not all(isinstance(each, list) and each for each in options.values()):
        raise ArenaError("variants: Expected a table that has a list of options for each name.")
    variants = Variants(document, options)
    turns = range(max(map(len, options.values()), default=1))
    first, *others = (_task(variants.filled(partial(_in_turn, turn)), packs) for turn in turns)
    if any(other.info() != first.info() for other in others) or first.is_fixed:
        raise ArenaError("variants: Only the `locale` and the `tables` of a generated task may vary.")
    return replace(first, variants=variants)


def _in_turn(turn: int, name: str, options: int) -> int:
    return turn % options


def _task(document: dict[str, Any], packs: tuple[Pack, ...]) -> Task:
    try:
        task = msgspec.convert(document, Task)
    except msgspec.ValidationError as error:
        reason, _, key = str(error).partition(" - at `$.")
        raise ArenaError(_at(key.removesuffix("`") or "top level", f"{reason}.")) from None
    if packs:
        task = replace(task, packs=packs)
    for key, reason in problems(task):
        raise ArenaError(_at(key, reason))
    return task


class _Resolver:
    """Replaces what a task file points at, vocabularies and sheets, with their contents."""

    def __init__(self, path: Path, vocabularies: Sequence[Path]) -> None:
        self._path = path
        self._vocabularies = vocabularies
        self._read = cache(read_toml)

    def resolve(self, value: Any, key: str) -> Any:
        if isinstance(value, dict) and "vocabulary" in value and value.keys() <= {"vocabulary", "take"}:
            return self.resolve(self._vocabulary(str(value["vocabulary"]), value.get("take"), key), key)
        if isinstance(value, dict):
            return {name: self.resolve(item, f"{key}.{name}".lstrip(".")) for name, item in value.items()}
        if isinstance(value, list):
            return [self.resolve(item, f"{key}[{index}]") for index, item in enumerate(value)]
        if isinstance(value, str) and _SHEET_KEY.fullmatch(key):
            return self._sheet(value, key)
        if isinstance(value, float) and not math.isfinite(value):
            raise _mistake(self._path, key, "Expected a finite number.")
        if isinstance(value, int) and not -(2**63) <= value < 2**63:
            raise _mistake(self._path, key, "Expected an integer of at most 64 bits, as TOML requires.")
        return value.isoformat() if isinstance(value, date) else value

    def _vocabulary(self, name: str, take: object, key: str) -> Any:
        stem, _, entry = name.partition(".")
        files = {file.stem: file for folder in reversed(self._vocabularies) for file in folder.glob("*.toml")}
        if stem not in files:
            raise _mistake(self._path, key, unknown("vocabulary", stem, sorted(files)))
        entries = self._read(files[stem])
        if entry not in entries:
            raise _mistake(self._path, key, unknown(f"entry of {stem}", entry, entries))
        words = entries[entry]
        if take is None:
            return words
        if take not in ("keys", "values") or not isinstance(words, dict):
            raise _mistake(self._path, key, '`take` is "keys" or "values", of an entry that is a table.')
        taken = list(words if take == "keys" else words.values())
        return [word for index, word in enumerate(taken) if word not in taken[:index]]

    def _sheet(self, name: str, key: str) -> Any:
        if not _PLAIN_NAME.fullmatch(name):
            raise _mistake(self._path, key, f"Expected the name of a file beside this one, not {name!r}.")
        try:
            return msgspec.json.decode((self._path.parent / name).read_bytes())
        except OSError as error:
            raise _mistake(self._path, key, f"Cannot read {name}: {error.strerror}.") from None
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise _mistake(self._path, key, f"Cannot read {name}: {error}.") from None


def read_toml(path: Path) -> dict[str, Any]:
    return _parse_toml(_read_bytes(path), path)


def _read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise ArenaError(f"{path}: {error.strerror}.") from None


def _parse_toml(content: bytes, path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise ArenaError(f"{path}: not UTF-8 text, which TOML must be. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise ArenaError(f"{path}: not valid TOML: {error}.") from None


def _mistake(path: Path, key: str, reason: str) -> ArenaError:
    return ArenaError(f"{path}: {_at(key, reason)}")


def _at(key: str, reason: str) -> str:
    return f"{one_line(key)}: {one_line(reason, 2000)}"
