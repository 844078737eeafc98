"""Printing hosted runs, for an entrant and for the host."""

from collections.abc import Sequence

from arena.cli.output import print_table
from arena.table.files import printable
from arena.wire.hosted import RunInfo


def print_runs(runs: Sequence[RunInfo]) -> None:
    """A table, and then each cause and each output that is known."""
    if not runs:
        return
    header = ["Entrant", "Round", "Drop", "Status", "Program", "Seconds", "MiB", "Score"]
    print_table("Runs", header, [_row(run) for run in runs])
    for run in runs:
        if run.cause or run.output:
            print(printable(f"{run.name}, round {run.round}, drop {run.drop}: {run.cause or 'It printed:'}"))
        for line in (run.output or "").splitlines():
            print(printable(f"    {line}"))


def _row(run: RunInfo) -> list[str]:
    status = run.status.replace("_", " ")
    if run.runner:
        status += f" ({run.runner}, take {run.takes})"
    figures = ["", "", ""]
    if run.record:
        figures = [run.record.program[:12], f"{run.record.seconds:.1f}", f"{run.record.memory_mib:.0f}"]
    score = "" if run.score is None else f"{run.score:.3f}"
    return [run.name, str(run.round), str(run.drop), status, *figures, score]
