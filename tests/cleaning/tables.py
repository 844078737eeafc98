"""A monthly file with known faults, and ways to clean it."""

import csv
from random import Random

from msgspec.structs import replace
from typer.testing import CliRunner

from arena.cli import app
from arena.table.files import Grid, write_bytes

COLUMNS = ["id", "member", "town", "branch", "address", "joined", "fee"]
TOWNS = ["Brighton", "Norwich", "Sheffield", "Coventry"]
ADDRESSES = {
    f"B{n}": f"{11 * n + 3} {name} Road" for n, name in enumerate(["Mill", "Quarry", "Abbey", "Canal"])
}


def month(seed, rows=120):
    """A table and its truth. Each seed has other typos, dates and amounts."""
    dice = Random(seed)
    truth = []
    for row in range(rows):
        branch = dice.choice(list(ADDRESSES))
        member = "".join(dice.choice("bdgkmprt") + dice.choice("aeiou") for _ in range(5)).title()
        joined = f"2024-{dice.randint(1, 12):02}-{dice.randint(13, 28)}"
        fee = str(dice.randint(100, 900))
        truth.append([f"{seed}-{row}", member, dice.choice(TOWNS), branch, ADDRESSES[branch], joined, fee])
    dirty = [list(row) for row in truth]
    for row in dirty[0::8]:
        at = dice.randrange(1, 6)
        row[2] = row[2][:at] + dice.choice("qxzjw") + row[2][at:]
    for row in dirty[1::8]:
        row[5] = "/".join(reversed(row[5].split("-")))
    for row in dirty[2::8]:
        row[6] = f"${row[6]}"
    return Grid(COLUMNS, dirty), truth


def written(path, grid):
    path.write_bytes(write_bytes(grid.columns, grid.rows, "csv"))
    return path


def lines_of(path):
    with path.open(newline="", encoding="utf-8") as lines:
        return list(csv.DictReader(lines))


def clean(*arguments):
    return CliRunner().invoke(app, ["clean", *map(str, arguments)], catch_exceptions=False)


def scripted(*actions):
    left = iter(actions)
    return lambda observation: next(left, {"op": "submit"})


def accepting(recipe):
    """The recipe with every suggestion accepted."""
    return replace(recipe, steps=tuple(replace(step, suggestions="accept") for step in recipe.steps))
