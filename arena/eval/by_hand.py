"""Dealing drops into folders, and grading the folders once someone has edited them."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from arena.drops.tasks.catalogue import Catalogue
from arena.eval.suites import Conditions, Suite, key_id
from arena.eval.trials import Trial, TrialResult, open_trial, plan_suite, record
from arena.folders.agent import FolderAgent, view_contents
from arena.folders.contents import Contents
from arena.folders.reading import actions_for, read_folder
from arena.folders.writing import write_folder
from arena.table.files.saving import save_files
from arena.wire.errors import ArenaError, one_line
from arena.wire.observation import Action

INDEX = "drops.json"


class _Dealt(Struct, frozen=True):
    """The `agent` of the trial is the name of its folder."""

    trial: Trial
    fingerprint: str


class _Index(Struct, frozen=True):
    """What it takes to deal the drops again, but for the key. It lies beside their folders, not in them."""

    conditions: Conditions
    drops: list[_Dealt]


class _Edited(FolderAgent):
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def edit(self, contents: Contents) -> list[Action]:
        return actions_for(contents, read_folder(contents, self._folder))


def deal_folders(
    out: Path, suite: Suite, conditions: Conditions, catalogue: Catalogue, key: str | None
) -> list[Path]:
    """Write a folder for each drop into `out`, and return them. Raises `ArenaError` if it is in use."""
    if out.is_file() or any(out.glob("[!.]*")):
        raise ArenaError(f"{out} is in use. Give --out a new or empty folder.")
    trials = plan_suite([""], suite, catalogue)
    drops = []
    for number, trial in enumerate(trials, 1):
        name = f"{number:0{len(str(len(trials)))}}-{trial.task.partition('@')[0]}"
        player, opening = open_trial(trial, catalogue, key)
        write_folder(view_contents(player, opening.observation), out / name)
        drops.append(_Dealt(replace(trial, agent=name), opening.observation["fingerprint"]))
    if conditions.suite:
        conditions = replace(conditions, suite=replace(conditions.suite, seconds=None))
    save_files({out / INDEX: msgspec.json.format(msgspec.json.encode(_Index(conditions, drops)))})
    return [out / each.trial.agent for each in drops]


def grade_folders(
    path: Path, catalogue: Catalogue, key: str | None
) -> tuple[dict[str, TrialResult], Conditions]:
    """Grade all that `deal_folders` wrote into `path`, or the one drop folder `path`. Results are by folder.

    A folder that cannot be read scores 0, with its `failure`. Raises `ArenaError` if a drop cannot be dealt
    again as it was.
    """
    root, index = _find_index(path.resolve())
    if index.conditions.key_id is None:
        key = None
    elif key is None or key_id(key) != index.conditions.key_id:
        raise ArenaError(
            f"These drops were dealt with {index.conditions.in_words()['seeds']}. Give that key."
        )
    results = {}
    for dealt in _chosen(index.drops, root, path.resolve()):
        name = dealt.trial.agent
        player, opening = open_trial(dealt.trial, catalogue, key)
        if opening.observation["fingerprint"] != dealt.fingerprint:
            raise ArenaError(f"{dealt.trial.task} has changed since {name} was dealt.")
        trial = replace(dealt.trial, agent=root.name)
        result = record(trial, _Edited(root / name), player, opening, None).outcome
        assert isinstance(result, TrialResult)
        # The time that grading takes is not the time that the editing took.
        results[name] = replace(result, seconds=None)
    return results, index.conditions


def _find_index(path: Path) -> tuple[Path, _Index]:
    for root in (path, path.parent):
        try:
            if (root / INDEX).is_file():
                return root, msgspec.json.decode((root / INDEX).read_text("utf-8-sig"), type=_Index)
        except (OSError, UnicodeDecodeError, msgspec.DecodeError) as error:
            raise ArenaError(f"Cannot read {root / INDEX}: {one_line(error)}.") from None
    raise ArenaError(
        f"There is no {INDEX} in or beside {path}. Name a folder that `arena folder deal` wrote."
    )


def _chosen(drops: Sequence[_Dealt], root: Path, path: Path) -> list[_Dealt]:
    chosen = [each for each in drops if path in (root, root / each.trial.agent)]
    if not chosen:
        raise ArenaError(f"{root / INDEX} lists no drop called {path.name}.")
    return chosen
