"""What a reset asks for. `/ws`, HTTP, MCP and `Local` all read it here."""

import secrets

from msgspec import Struct

from arena.drops.drop import Drop
from arena.drops.random_stream import JSON_SAFE_BITS, read_seed
from arena.drops.tasks.catalogue import Catalogue
from arena.episode.profiles import profile_named
from arena.episode.state import Episode, begin
from arena.wire.errors import ArenaError
from arena.wire.frames import Feedback, Reset

_DIFFICULTIES = ("easy", "medium", "hard")


class New(Struct, frozen=True, kw_only=True):
    """A new practice episode. `resolve_terms` fills in whatever is None."""

    task: str | None = None
    seed: int | str | None = None
    rows: int | None = None
    profile: str | None = None
    feedback: Feedback | None = None
    label: str | None = None
    request_id: str | None = None


class Resume(Struct, frozen=True):
    """An episode that has begun, in practice or in a tournament."""

    key: str


class Fork(Struct, frozen=True):
    """A new practice episode that starts with the first `at` steps of another; None means all of them."""

    key: str
    at: int | None
    label: str | None
    request_id: str | None = None


class Enter(Struct, frozen=True):
    """An entrant's episode on a drop of the open round; None means its first unfinished one."""

    tournament: str
    token: str
    drop: int | None = None
    again: bool = False
    heard: int | None = None


ResetKind = New | Resume | Fork | Enter


def parse_reset(reset: Reset) -> ResetKind:
    """Return what a reset asks for. If it asks for several things, the first of those below wins.

    Raises `ArenaError` for `resume` without a key, and for `again`, `tournament` or `token` alone.
    """
    if reset.fork is not None:
        return Fork(reset.fork, reset.at, reset.episode_id, reset.request_id or None)
    if isinstance(reset.resume, str):
        return Resume(reset.resume)
    if reset.episode_key is not None and reset.resume is not False:
        return Resume(reset.episode_key)
    if reset.resume:
        raise ArenaError("To resume, send the `episode_key` from the episode's observations.")
    if reset.tournament is not None and reset.token is not None:
        return Enter(reset.tournament, reset.token, reset.drop, bool(reset.again), reset.heard)
    if reset.tournament is not None or reset.token is not None:
        raise ArenaError(
            "To play in a tournament on a server, send both `tournament` and `token`.", "UNAUTHORIZED"
        )
    if reset.again:
        raise ArenaError("`again` is for a tournament's warm-up: send it with `tournament` and `token`.")
    return New(
        task=reset.task or reset.task_id or reset.task_name,
        seed=reset.seed,
        rows=reset.rows,
        profile=reset.profile,
        feedback=reset.feedback,
        label=reset.episode_id,
        request_id=reset.request_id or None,
    )


class PracticeTerms(Struct, frozen=True, kw_only=True):
    """All that it takes to deal a practice episode again."""

    task: str
    seed: str
    rows: int | None
    profile: str
    feedback: Feedback
    label: str

    def begin(self, drop: Drop) -> Episode:
        return begin(drop, profile_named(self.profile), self.feedback)


def resolve_terms(new: New, catalogue: Catalogue, default_task: str) -> PracticeTerms:
    """Fill in what `new` leaves open. Raises `ArenaError` for an unknown task or profile, or a bad seed."""
    task = catalogue.get(expand_difficulty(new.task, "analyst", catalogue) if new.task else default_task)
    seed = secrets.randbits(JSON_SAFE_BITS) if new.seed is None else read_seed(new.seed)
    return PracticeTerms(
        task=task.key,
        seed=f"{seed:032x}",
        rows=new.rows,
        profile=profile_named(new.profile or task.profile).name,
        feedback="checks" if task.checks_only else new.feedback or "truth",
        label=new_label(new.label),
    )


def expand_difficulty(name: str, family: str, catalogue: Catalogue) -> str:
    """Turn `easy`, `medium` or `hard` into that task of `family`, unless a task has that very id."""
    if name in _DIFFICULTIES and all(task.id != name for task in catalogue.newest()):
        return f"{family}_{name}"
    return name


def fork_point(at: int | None, steps: int) -> int:
    """How many of an episode's `steps` its fork keeps."""
    if at is not None and at > steps:
        raise ArenaError(f"That episode has taken {steps} steps, so `at` is from 0 to {steps}.")
    return steps if at is None else at


def new_label(asked: str | None) -> str:
    return secrets.token_hex(8) if asked is None else asked
