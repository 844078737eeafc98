"""The output folder: each result as soon as it is known, so that another run can take up the rest."""

import hashlib
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import msgspec
from filelock import FileLock, Timeout
from msgspec import Struct

from arena.eval.provenance import Provenance
from arena.eval.suites import Conditions
from arena.eval.trials import Transcript, Trial, TrialResult
from arena.table.files.saving import save_files
from arena.wire.errors import ArenaError

RESULTS = "results.jsonl"
SUMMARY = "evaluation.json"
_REMEDY = "Run it as before, or give --out a new folder."


class Line(Struct, frozen=True, kw_only=True):
    """A line of `RESULTS`. One from release 1.0.0 has only `settings` and `result`."""

    settings: dict[str, str]
    sources: dict[str, str] = {}
    versions: dict[str, str] = {}
    conditions: Conditions = Conditions()
    result: TrialResult

    @property
    def provenance(self) -> Provenance:
        if not self.versions:
            return Provenance.of_first_release(self.settings)
        return Provenance(settings=self.settings, sources=self.sources, versions=self.versions)


def read_lines(content: bytes, path: Path) -> list[Line]:
    """The whole lines of a results file. Raises `ArenaError` for one that is no result."""
    lines = []
    for number, line in enumerate(content.split(b"\n")[:-1], 1):
        try:
            if line.strip():
                lines.append(msgspec.json.decode(line.decode("utf-8-sig"), type=Line))
        except (msgspec.DecodeError, UnicodeDecodeError):
            raise ArenaError(
                f"{path}, line {number} is not a result. Delete the line to play its episode again."
            ) from None
    return lines


class Journal:
    def __init__(
        self, folder: Path, results: BinaryIO, agents: Mapping[str, Provenance], conditions: Conditions
    ) -> None:
        self._folder = folder
        self._results = results
        self._agents = agents
        self._conditions = conditions

    def kept(self, trials: Sequence[Trial], fingerprint_of: Callable[[Trial], str]) -> list[Line]:
        """The results of earlier runs. Raises `ArenaError` unless this run would have given each of them."""
        self._results.seek(0)
        content = self._results.read()
        lines = read_lines(content, self._folder / RESULTS)
        planned, dealt = set(trials), {}
        for line in lines:
            trial = line.result.trial
            if words := line.conditions.difference_from(self._conditions):
                raise ArenaError(f"{self._folder} was made with {words[0]}, not {words[1]}. {_REMEDY}")
            if trial not in planned:
                raise ArenaError(f"{self._folder} holds {trial}, which this run leaves out. {_REMEDY}")
            if change := self._agents[trial.agent].change_since(line.provenance, trial.agent):
                raise ArenaError(f"{self._folder} holds another agent's results: {change}. {_REMEDY}")
            if trial.drop not in dealt:
                dealt[trial.drop] = fingerprint_of(trial)
            if dealt[trial.drop] != line.result.fingerprint:
                raise ArenaError(
                    f"{trial.task} has changed since {self._folder} was made: "
                    f"seed {trial.seed} has another fingerprint. {_REMEDY}"
                )
        # A run that was killed may have left half a line.
        self._results.truncate(content.rfind(b"\n") + 1)
        return lines

    def add(self, transcript: Transcript) -> None:
        outcome = transcript.outcome
        self.write({_transcript_name(outcome.trial): msgspec.json.format(msgspec.json.encode(transcript))})
        if isinstance(outcome, TrialResult):
            provenance = msgspec.structs.asdict(self._agents[outcome.trial.agent])
            line = Line(**provenance, conditions=self._conditions, result=outcome)
            with _explained(self._folder):
                self._results.write(msgspec.json.encode(line) + b"\n")
                self._results.flush()
                os.fsync(self._results.fileno())

    def transcript(self, trial: Trial) -> Transcript | None:
        """None if it has been deleted or spoilt, which costs no result."""
        try:
            return msgspec.json.decode((self._folder / _transcript_name(trial)).read_bytes(), type=Transcript)
        except (OSError, msgspec.DecodeError):
            return None

    def write(self, files: Mapping[str, bytes]) -> None:
        save_files({self._folder / name: content for name, content in files.items()})


@contextmanager
def open_journal(folder: Path, agents: Mapping[str, Provenance], conditions: Conditions) -> Iterator[Journal]:
    lock = FileLock(folder / ".lock")
    with _explained(folder):
        folder.mkdir(parents=True, exist_ok=True)
        if not (folder / RESULTS).exists() and any(folder.glob("[!.]*")):
            raise ArenaError(f"{folder} holds files that no evaluation wrote. Give --out a new folder.")
        results = (folder / RESULTS).open("a+b")
    with results:
        with _explained(folder):
            held = lock.acquire(blocking=False)
        with held:
            yield Journal(folder, results, agents, conditions)


def _transcript_name(trial: Trial) -> str:
    """Any name is made safe for a file, and the digest keeps apart those that then look alike."""
    digest = hashlib.sha256(f"{trial.agent}\n{trial.task}".encode()).hexdigest()[:6]
    agent = re.sub(r"[^A-Za-z0-9_-]+", "_", trial.agent)[-80:]
    repeat = f"-{trial.repeat}" if trial.repeat else ""
    return f"transcripts/{agent}.{trial.task}.{trial.seed}{repeat}.{digest}.json"


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except Timeout:
        raise ArenaError(f"Another evaluation is writing to {folder}.") from None
    except OSError as error:
        raise ArenaError(f"Cannot write {folder}: {error.strerror}.") from None
