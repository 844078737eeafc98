"""The output folder: each result as soon as it is known, so that another run can take up the rest."""

import fcntl
import hashlib
import inspect
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import BinaryIO

import msgspec
from msgspec import Struct

from arena.agents.llm import provider_of
from arena.client.loops import Agent
from arena.drops.tasks.catalogue import Catalogue
from arena.eval.trials import Transcript, Trial, TrialResult
from arena.local import Local
from arena.wire.errors import ArenaError

Settings = dict[str, str]
_RESULTS = "results.jsonl"
_REMEDY = "Run it as before, or give --out a new folder."


class _Line(Struct, frozen=True):
    settings: Settings
    result: TrialResult


def settings_of(agent: Agent) -> Settings:
    """What tells this agent from another of the same name."""
    settings = {"arena": version("clean-arena")}
    if provider := provider_of(agent):
        return settings | provider.settings.published()
    source = getattr(agent, "__code__", None)
    path = source.co_filename if source else getattr(inspect.getmodule(agent), "__file__", None)
    if path and Path(path).is_file():
        settings["source"] = hashlib.sha256(Path(path).read_bytes()).hexdigest()[:16]
    return settings


class Journal:
    def __init__(self, folder: Path, results: BinaryIO, settings: Mapping[str, Settings]) -> None:
        self._folder = folder
        self._results = results
        self._settings = settings

    def kept(self, trials: Sequence[Trial], catalogue: Catalogue) -> list[TrialResult]:
        """The results of earlier runs. Raises `ArenaError` unless this run would have given each of them."""
        self._results.seek(0)
        *lines, torn = self._results.read().split(b"\n")
        read = [self._read(line, number) for number, line in enumerate(lines, 1) if line.strip()]
        planned, player, dealt = set(trials), Local(catalogue), {}
        for line in read:
            trial = line.result.trial
            if trial not in planned:
                raise ArenaError(f"{self._folder} holds {trial}, which this run leaves out. {_REMEDY}")
            self._require_same_settings(trial.agent, line.settings)
            if (drop := (trial.task, trial.seed)) not in dealt:
                dealt[drop] = player.reset(trial.task, seed=trial.seed).observation["fingerprint"]
            if dealt[drop] != line.result.fingerprint:
                raise ArenaError(
                    f"{trial.task} has changed since {self._folder} was made: "
                    f"seed {trial.seed} has another fingerprint. {_REMEDY}"
                )
        self._results.truncate(self._results.tell() - len(torn))
        return [line.result for line in read]

    def add(self, transcript: Transcript) -> None:
        outcome = transcript.outcome
        self.write(_transcript_name(outcome.trial), msgspec.json.format(msgspec.json.encode(transcript)))
        if isinstance(outcome, TrialResult):
            with _explained(self._folder):
                self._results.write(
                    msgspec.json.encode(_Line(self._settings[outcome.trial.agent], outcome)) + b"\n"
                )
                self._results.flush()
                os.fsync(self._results.fileno())

    def transcript(self, trial: Trial) -> Transcript | None:
        """None if it has been deleted or spoilt, which costs no result."""
        try:
            return msgspec.json.decode((self._folder / _transcript_name(trial)).read_bytes(), type=Transcript)
        except (OSError, msgspec.DecodeError):
            return None

    def write(self, name: str, content: bytes) -> None:
        path = self._folder / name
        with _explained(path):
            path.parent.mkdir(exist_ok=True)
            draft = path.with_name(f".{path.name}.part")
            draft.write_bytes(content)
            draft.replace(path)

    def _read(self, line: bytes, number: int) -> _Line:
        try:
            return msgspec.json.decode(line, type=_Line)
        except (msgspec.DecodeError, UnicodeDecodeError):
            where = f"{self._folder / _RESULTS}, line {number}"
            raise ArenaError(f"{where} is not a result. Delete the line to play its episode again.") from None

    def _require_same_settings(self, agent: str, then: Settings) -> None:
        now = self._settings[agent]
        for name in sorted(then.keys() | now.keys()):
            if then.get(name) != now.get(name):
                raise ArenaError(
                    f"{self._folder} was made with other settings: the {name} of {agent} was "
                    f"{then.get(name, 'unset')} and is now {now.get(name, 'unset')}. {_REMEDY}"
                )


@contextmanager
def open_journal(folder: Path, settings: Mapping[str, Settings]) -> Iterator[Journal]:
    with _explained(folder):
        folder.mkdir(parents=True, exist_ok=True)
        if not (folder / _RESULTS).exists() and any(folder.glob("[!.]*")):
            raise ArenaError(f"{folder} holds files that no evaluation wrote. Give --out a new folder.")
        results = (folder / _RESULTS).open("a+b")
    with results:
        try:
            fcntl.flock(results, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ArenaError(f"Another evaluation is writing to {folder}.") from None
        yield Journal(folder, results, settings)


def _transcript_name(trial: Trial) -> str:
    """Any name is made safe for a file, and the digest keeps apart those that then look alike."""
    digest = hashlib.sha256(f"{trial.agent}\n{trial.task}".encode()).hexdigest()[:6]
    agent = re.sub(r"[^A-Za-z0-9_-]+", "_", trial.agent)[-80:]
    return f"transcripts/{agent}.{trial.task}.{trial.seed}.{digest}.json"


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ArenaError(f"Cannot write {path}: {error.strerror}.") from None
