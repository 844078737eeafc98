"""How well `arena clean` does with no flags: `python -m benchmarks.cleaning FOLDER...`.

Each folder under those given that has a `dirty.csv` and a `clean.csv` is one pair.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from msgspec import Struct

from arena.agents.detective import Detective
from arena.cleaning import clean_by_recipe, clean_with_agent
from arena.table.files import Grid, read_file
from arena.wire.cells import Cell

Rows = Sequence[Sequence[Cell]]


class Tally(Struct):
    """Counts of cells. `mended` holds the row and column of each."""

    mended: set[tuple[int, int]]
    wrong: int = 0
    changed: int = 0
    broken: int = 0

    @property
    def error_drop(self) -> float:
        return (len(self.mended) - self.broken) / max(1, self.wrong)

    @property
    def f1(self) -> float:
        return 2 * len(self.mended) / max(1, self.wrong + self.changed)


class Measures(Struct):
    """On the second half, the agent makes `by_agent` right repairs, of which the recipe makes `carried`."""

    whole: Tally
    twin_changes: int
    by_agent: int
    carried: int
    broken_by_recipe: int


def tally(dirty: Rows, cleaned: Rows, truth: Rows) -> Tally:
    counts = Tally(set())
    for row, rows in enumerate(zip(dirty, cleaned, truth, strict=True)):
        for column, (old, new, right) in enumerate(zip(*rows, strict=True)):
            counts.wrong += old != right
            counts.changed += old != new
            counts.broken += old == right != new
            if old != right == new:
                counts.mended.add((row, column))
    return counts


def measure(folder: Path) -> Measures:
    """Clean a pair's dirty table, its clean twin, and its second half by the recipe of its first."""
    dirty, truth = read_file(folder / "dirty.csv"), read_file(folder / "clean.csv")
    middle = len(dirty.rows) // 2
    first, second = Grid(dirty.columns, dirty.rows[:middle]), Grid(dirty.columns, dirty.rows[middle:])
    recipe = clean_with_agent(first, Detective).recipe
    by_agent = tally(second.rows, clean_with_agent(second, Detective).rows, truth.rows[middle:])
    by_recipe = tally(second.rows, clean_by_recipe(second, recipe).rows, truth.rows[middle:])
    return Measures(
        whole=tally(dirty.rows, clean_with_agent(dirty, Detective).rows, truth.rows),
        twin_changes=clean_with_agent(truth, Detective).cells_changed,
        by_agent=len(by_agent.mended),
        carried=len(by_agent.mended & by_recipe.mended),
        broken_by_recipe=by_recipe.broken,
    )


def _line(name: str, measures: Sequence[Measures]) -> str:
    """Means of the shares, and sums of the counts."""
    cells = [
        name,
        f"{fmean(each.whole.error_drop for each in measures):.3f}",
        f"{fmean(each.whole.f1 for each in measures):.3f}",
        sum(each.whole.changed for each in measures),
        sum(len(each.whole.mended) for each in measures),
        sum(each.whole.broken for each in measures),
        sum(each.twin_changes for each in measures),
        f"{sum(each.carried for each in measures)} of {sum(each.by_agent for each in measures)}",
        sum(each.broken_by_recipe for each in measures),
    ]
    return f"| {' | '.join(map(str, cells))} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", metavar="FOLDER")
    pairs = sorted(
        path.parent for folder in parser.parse_args().folders for path in folder.rglob("dirty.csv")
    )
    if not pairs:
        parser.error("no dirty.csv is under these folders")
    titles = "Error drop | F1 | Changed | Mended | Broken | Twin changes | Carried over | Recipe broke"
    print(f"| Table | {titles} |\n{'|---' * 9}|")
    measures = []
    for pair in pairs:
        measures.append(measure(pair))
        print(_line(pair.name, measures[-1:]), flush=True)
    print(_line("All", measures))


if __name__ == "__main__":
    main()
