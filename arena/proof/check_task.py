"""The proof for a task, over many seeds."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from msgspec import UNSET, Struct, UnsetType

from arena.drops.deal import deal, deal_with_rules
from arena.drops.drop import Drop
from arena.drops.tasks.catalogue import Catalogue
from arena.drops.tasks.spec import Task
from arena.proof.check_drop import Failure, prove_drop, truth_failures
from arena.proof.check_expert import prove_expert_drop
from arena.proof.determinism import Order, digests_elsewhere
from arena.referee.grading import count_errors
from arena.wire.errors import ArenaError
from arena.wire.records import digest

MOST_FAILURES = 100


class Proof(Struct, kw_only=True):
    """What `arena task check` found. `failures` lists the first `MOST_FAILURES` of `failure_count`."""

    task: str
    seeds: int
    passed: bool = True
    # False where the errors are real: nothing promises that those can be repaired.
    solvability_checked: bool
    checks_only: bool = False
    # Of an expert task: the mean over the seeds.
    ceiling: float | UnsetType = UNSET
    errors_dealt: int = 0
    largest_family_share: float = 0
    most_steps: int = 0
    max_steps: int
    failure_count: int = 0
    failures: list[Failure] = []

    def add(self, failures: Sequence[Failure]) -> None:
        self.failure_count += len(failures)
        self.failures += failures[: MOST_FAILURES - len(self.failures)]
        self.passed = not self.failure_count


def prove_task(name: str, seeds: int, folders: Sequence[Path] = (), rows: int | None = None) -> Proof:
    """Prove seeds 0 to `seeds` - 1 of a task of the catalogue, or of one of `folders`."""
    task = Catalogue(folders).get(name)
    proof = Proof(
        task=task.key,
        seeds=seeds,
        solvability_checked=task.deals_faults,
        checks_only=task.checks_only,
        max_steps=task.max_steps,
    )
    with ThreadPoolExecutor(1) as pool:
        elsewhere = pool.submit(digests_elsewhere, Order(list(map(str, folders)), task.key, seeds, rows))
        here = [_prove_seed(proof, task, seed, rows) for seed in range(seeds)]
        differing = [seed for seed, found in enumerate(elsewhere.result()) if found != here[seed]]
    proof.add([Failure(seed, "Another process deals another drop.") for seed in differing])
    return proof


def _prove_seed(proof: Proof, task: Task, seed: int, rows: int | None) -> str | None:
    """Add one seed's findings to the proof. Returns its drop's digest, if it could be dealt."""
    prove = _prove_expert if task.sources else _prove_dealt if task.deals_faults else _prove_real
    try:
        drop = prove(proof, task, seed, rows)
    except ArenaError as error:
        proof.add([Failure(seed, error.message)])
        return None
    proof.errors_dealt += count_errors(drop, drop.tables)
    proof.largest_family_share = max(proof.largest_family_share, drop.largest_family_share())
    return digest(drop.record())


def _prove_real(proof: Proof, task: Task, seed: int, rows: int | None) -> Drop:
    drop = deal(task, seed, rows)
    if not drop.checks_only:
        proof.add(list(truth_failures(drop)))
    elif not drop.report.failing:
        proof.add([Failure(seed, "Every check passes as dealt, so doing nothing scores 1.")])
    return drop


def _prove_expert(proof: Proof, task: Task, seed: int, rows: int | None) -> Drop:
    drop = deal(task, seed, rows)
    failures, steps = prove_expert_drop(drop)
    proof.add(failures)
    proof.most_steps = max(proof.most_steps, steps)
    proof.ceiling = (proof.ceiling or 0) + (drop.ceiling or 0) / proof.seeds
    return drop


def _prove_dealt(proof: Proof, task: Task, seed: int, rows: int | None) -> Drop:
    dealing = deal_with_rules(task, seed, rows)
    failures, steps = prove_drop(dealing)
    proof.add(failures)
    proof.most_steps = max(proof.most_steps, steps)
    return dealing.drop
