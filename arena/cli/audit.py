"""`arena audit`: judge an exported tournament again, with no server."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from arena.cli.input_files import reads_records
from arena.cli.options import Json
from arena.cli.output import print_json
from arena.table.files import printable
from arena.table.files.limits import Limits, read_json_within
from arena.wire.errors import ArenaError

if TYPE_CHECKING:
    from arena.tournament.audit import Verdict

_MOST_SHOWN = 20


@reads_records
def audit(
    file: Annotated[Path, Argument(help="From `arena tournament export`.")],
    commitment: Annotated[str | None, Option(help="The one that was published before play.")] = None,
    execute: Annotated[bool, Option("--execute", help="Execute the actions whatever the engine.")] = False,
    checksum: Annotated[str | None, Option(help="The one that was published with the results.")] = None,
    after: Annotated[
        list[Path] | None, Option(metavar="FILE", help="An earlier export of its series. May be repeated.")
    ] = None,
    as_json: Json = False,
    *,
    limits: Limits,
) -> None:
    """Replay an exported tournament, and check its commitment and every grade and rank."""
    from arena.tournament.audit import audit as judge
    from arena.tournament.audit import records_dealt

    earlier: set[str] = set()
    for each in after or ():
        export = read_json_within(each, limits)
        with _naming(each):
            earlier |= records_dealt(export)
    export = read_json_within(file, limits)
    with _naming(file):
        verdict = judge(
            export, promised=commitment, published=checksum, earlier_records=earlier, execute=execute
        )
    if as_json:
        print_json(verdict)
    else:
        print(*map(printable, _in_words(verdict)), sep="\n")
    raise Exit(0 if verdict.ok else 1)


@contextmanager
def _naming(file: Path) -> Iterator[None]:
    try:
        yield
    except ArenaError as error:
        raise ArenaError(f"{file}: {error.message}") from None


def _in_words(verdict: "Verdict") -> list[str]:
    from arena.tournament.engine_version import engine

    way = {
        "actions": "Re-executed every action.",
        "effects": f"Applied the stored effects: the actions were taken on {' and '.join(verdict.engines)}, "
        f"and this is {engine()}.",
        "nothing": "Replayed nothing, because the commitment does not hold.",
    }[verdict.replayed]
    mismatches = verdict.mismatches
    return [
        f"{verdict.name} ({verdict.phase}). Episodes: {verdict.episodes}. Steps: {verdict.steps}. "
        f"Amendments: {verdict.amendments}.",
        f"Commitment: {verdict.commitment}",
        f"Checksum: {verdict.checksum}",
        way,
        *(
            f"Named so after play had ended, which the checksum does not cover: {each}"
            for each in verdict.renamed
        ),
        *(f"Mismatch: {each}" for each in mismatches[:_MOST_SHOWN]),
        f"FAILED. Mismatches: {len(mismatches)}."
        if mismatches
        else "PASSED. Every grade and rank is borne out.",
    ]
