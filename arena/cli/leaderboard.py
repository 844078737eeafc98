"""`arena leaderboard`: one page from the folders of several evaluations."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from arena.cli.evaluation_options import PriceFlags, print_evaluation, read_prices, say_caveats
from arena.cli.options import Json
from arena.cli.output import print_json, say
from arena.wire.errors import ArenaError


def leaderboard(
    folders: Annotated[list[Path], Argument(help="Folders that `arena eval --out` wrote.")],
    out: Annotated[
        Path, Option(metavar="PAGE.html", help="The page. A LaTeX table goes beside it, as PAGE.table.tex.")
    ] = Path("leaderboard.html"),
    price: PriceFlags = None,
    as_json: Json = False,
) -> None:
    """Merge evaluations of the same drops into one static page, with intervals and score against cost."""
    from arena.eval.latex import latex_table
    from arena.eval.merging import merge
    from arena.eval.report import html_report
    from arena.table.files.saving import save_files

    if out.suffix.lower() not in (".html", ".htm"):
        raise ArenaError(f"--out names the page, so it ends in .html, unlike {out}.")
    evaluation = merge(folders, read_prices(price))
    page = html_report(evaluation, "leaderboard")
    save_files({out: page.encode(), out.with_suffix(".table.tex"): latex_table(evaluation).encode()})
    (print_json if as_json else print_evaluation)(evaluation)
    say_caveats(evaluation)
    say(f"The leaderboard is {out}")
