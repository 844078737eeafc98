"""The flags and the printing that the commands which rank agents share."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from arena.cli.output import print_standings, print_table, say
from arena.wire.errors import ArenaError

if TYPE_CHECKING:
    from arena.eval import Evaluation

Tasks = Annotated[
    list[str] | None, Option("--task", metavar="ID", help="A task, as ID or ID@VERSION. May be repeated.")
]
SuiteName = Annotated[
    str | None,
    Option("--suite", metavar="NAME", help="A frozen set of drops instead: expert@1, or a .toml file."),
]
Seeds = Annotated[
    int | None,
    Option("--seeds", min=1, metavar="N", help="Seeds 0 to N-1 of each task. Default: the suite's, or 20."),
]
Key = Annotated[
    str | None, Option("--key", envvar="ARENA_SUITE_KEY", metavar="KEY", help="Draw secret seeds from this.")
]
PriceFlags = Annotated[
    list[str] | None,
    Option(
        "--price", metavar="MODEL=IN,OUT", help="A million input and output tokens' price. May be repeated."
    ),
]


def read_prices(flags: list[str] | None) -> dict[str, tuple[float, float]]:
    prices = {}
    for text in flags or ():
        name, _, figures = text.rpartition("=")
        try:
            of_input, of_output = map(float, figures.split(","))
        except ValueError:
            name = ""
        if not name:
            raise ArenaError(f"--price {text} should look like my-model=0.15,0.60.")
        prices[name] = of_input, of_output
    return prices


def print_evaluation(evaluation: "Evaluation") -> None:
    from arena.eval import tables

    if evaluation.standings:
        print_standings(evaluation, tables.scored_by(evaluation))
    for table in (
        tables.differences,
        tables.tasks,
        tables.repairs,
        tables.faults,
        tables.tokens,
        tables.times,
    ):
        if (listing := table(evaluation)).rows:
            print_table(listing.title, listing.header, listing.rows)


def say_caveats(evaluation: "Evaluation") -> None:
    from arena.eval.tables import caveats

    for line in "\n".join(caveats(evaluation)).splitlines():
        say(line)
