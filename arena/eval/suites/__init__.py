"""Suites: which drops an evaluation plays, and within what time. The built-in ones are the files here."""

import hmac
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from arena.drops.tasks.spec import MAX_ROWS
from arena.folders.agent import MOST_SECONDS
from arena.wire.errors import ArenaError, one_line, unknown

DEFAULT_SEEDS = 20
# Whoever sees a result can test guesses of the key against its fingerprints.
_SHORTEST_KEY = 16

_Versioned = Annotated[str, Meta(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*@[1-9][0-9]*\Z")]


class SuiteTask(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The task's version fixes its step budget, and its size unless `rows` is given."""

    task: _Versioned
    rows: Annotated[int, Meta(ge=1, le=MAX_ROWS)] | None = None


class Suite(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Seeds 0 to `seeds` - 1 of each task, with `seconds` for each. Tasks chosen by flags have no `name`."""

    name: _Versioned | None = None
    tasks: Annotated[tuple[SuiteTask, ...], Meta(min_length=1)]
    seeds: Annotated[int, Meta(ge=1, le=100_000)]
    seconds: Annotated[float, Meta(gt=0, le=MOST_SECONDS)] | None = None


class Conditions(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What two results must share, besides their drop, to be compared."""

    suite: Suite | None = None
    key_id: str | None = None

    def in_words(self) -> dict[str, str]:
        """Each condition as a phrase. Two runs differ in a condition exactly when its phrases do."""
        seeds = f"secret seeds from the key with id {self.key_id}" if self.key_id else "public seeds"
        if self.suite is None:
            return {"suite": "no suite", "seeds": seeds}
        limit = f"{self.suite.seconds:g} seconds a drop" if self.suite.seconds else "no time limit"
        return {"suite": f"the suite {self.suite.name}", "seeds": seeds, "time": limit}

    def difference_from(self, other: "Conditions") -> tuple[str, str] | None:
        """The first condition in which they differ: ours in words, and then the other's."""
        ours, theirs = self.in_words(), other.in_words()
        for name, words in ours.items():
            if words != theirs[name]:
                return words, theirs[name]
        return None


def built_in_suites() -> dict[str, Path]:
    return {path.stem: path for path in sorted(Path(__file__).parent.glob("*.toml"))}


def load_suite(name: str | PathLike[str]) -> Suite:
    """A built-in suite, as `id@version`, or a `.toml` file. Raises `ArenaError` if it is neither."""
    built_in = built_in_suites()
    if str(name) in built_in:
        return _read(built_in[str(name)])
    if Path(name).suffix.lower() != ".toml":
        raise ArenaError(f"{unknown('suite', str(name), built_in)} Or name a .toml file of your own.")
    suite = _read(Path(name))
    if suite.name in built_in and suite != load_suite(suite.name):
        raise ArenaError(f"{name}: {suite.name} is a built-in suite. Give yours another name.")
    return suite


def choose_drops(
    suite: str | PathLike[str] | None, tasks: Sequence[str], seeds: int | None, key: str | None
) -> tuple[Suite, Conditions]:
    """What to play, from a suite or else from `tasks`. With a suite, `seeds` takes its first so many.

    Raises `ArenaError` if the arguments disagree, or the key is short.
    """
    its_id = None if key is None else key_id(key)
    if suite is None:
        if not tasks:
            raise ArenaError("Say what to play: a suite, or at least one task.")
        chosen = Suite(tasks=tuple(map(SuiteTask, tasks)), seeds=DEFAULT_SEEDS if seeds is None else seeds)
        return chosen, Conditions(key_id=its_id)
    whole = load_suite(suite)
    if tasks:
        raise ArenaError(f"The suite {whole.name} fixes its tasks. Give a suite or tasks, not both.")
    if seeds is not None and seeds > whole.seeds:
        raise ArenaError(f"The suite {whole.name} has only {whole.seeds} seeds.")
    return replace(whole, seeds=whole.seeds if seeds is None else seeds), Conditions(
        suite=whole, key_id=its_id
    )


def key_id(key: str) -> str:
    """Tells keys apart without revealing one. Raises `ArenaError` for a key that could be guessed."""
    if len(key) < _SHORTEST_KEY:
        raise ArenaError(f"A key has at least {_SHORTEST_KEY} characters. Make one: openssl rand -hex 16")
    return _keyed(key, "key id")[:12]


def dealt_seed(task: str, number: int, key: str | None) -> int | str:
    """The seed of a task's drop: its number, or with a key, 128 bits that only the key gives."""
    return number if key is None else _keyed(key, f"{task} {number}")[:32]


def _keyed(key: str, text: str) -> str:
    return hmac.new(key.encode(errors="surrogateescape"), text.encode(), "sha256").hexdigest()


def _read(path: Path) -> Suite:
    try:
        suite = msgspec.toml.decode(path.read_text("utf-8-sig"), type=Suite)
    except OSError as error:
        raise ArenaError(f"Cannot read {path}: {error.strerror}.") from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise ArenaError(f"{path} is not a suite: {one_line(error)}.") from None
    if suite.name is None:
        raise ArenaError(f'{path} is not a suite: it needs a name, such as name = "mine@1".')
    if len({each.task for each in suite.tasks}) < len(suite.tasks):
        raise ArenaError(f"{path} names a task twice.")
    return suite
