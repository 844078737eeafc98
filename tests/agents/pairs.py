"""Dirty tables with their truth, each with the dirt of one kind of real data, and ways to play them."""

import csv
from functools import cache
from pathlib import Path
from random import Random
from string import ascii_lowercase

import msgspec
import pytest

from arena.drops.deal import deal
from arena.drops.drop import Drop
from arena.drops.importing import aligned, task_from_pair
from arena.drops.tasks.spec import Pair, Sheet
from arena.wire.observation import Result
from tests.builders import IDENTITY, Game, drop_of

REAL = Path(__file__).parents[3] / "shared" / "data"
RANKED = ["ranked_contacts", "ranked_ledger", "ranked_registry", "ranked_orders"]


def play(agent, drop: Drop):
    """The grade of an agent on a drop. Every action must be a valid one."""
    game, act = Game(drop, "checks"), agent()
    opening = game.episode.profile.observe(game.episode, IDENTITY, Result(True, ""), opening=True)
    seen = msgspec.json.decode(msgspec.json.encode(opening))
    while not game.episode.done:
        outcome = game.send(msgspec.json.decode(msgspec.json.encode(act(seen))))
        assert outcome.result.ok, outcome.result.message
        seen = msgspec.json.decode(game.reply())["observation"]
    return game.position.grade


def imported(dirty, truth):
    """The drop of a pair with the brief that an import infers."""
    sheets = (
        Sheet(list(table), list(map(list, zip(*table.values(), strict=True)))) for table in (dirty, truth)
    )
    return deal(task_from_pair("pair", Pair(*sheets)), 0)


def unbriefed(dirty, truth):
    """The drop of a pair with a brief that has no rule at all."""
    return drop_of(dirty, truth, compare="text", max_steps=500)


@cache
def real(name):
    if not (REAL / name).is_dir():
        pytest.skip(f"the {name} tables are not beside this checkout")

    def sheet(file):
        with (REAL / name / file).open(newline="", encoding="utf-8") as lines:
            header, *rows = csv.reader(lines)
        return Sheet(header, [[cell or None for cell in row] for row in rows])

    dirty = sheet("dirty.csv")
    sheets = dirty, aligned(sheet("clean.csv"), dirty, "truth", "dirty")
    return tuple(_by_column(each.columns, each.rows) for each in sheets)


def _by_column(names, rows):
    return dict(zip(names, map(list, zip(*rows, strict=True)), strict=True))


def _word(dice, syllables=3):
    return "".join(dice.choice("bcdfghklmnprstvz") + dice.choice("aeiou") for _ in range(syllables)).title()


def _skewed(dice, values):
    return values[int(len(values) * dice.random() ** 3)]


def _typo(dice, text):
    at, letter = dice.randrange(len(text) - 1), dice.choice(ascii_lowercase)
    edits = (
        letter + text[at + 1 :],
        letter + text[at:],
        text[at + 1 :],
        text[at + 1] + text[at] + text[at + 2 :],
    )
    return text[:at] + dice.choice(edits)


def _spoilt(dice, truth, rate, **faults):
    dirty = dict(truth)
    for column, fault in faults.items():
        dirty[column] = [fault(cell) if cell and dice.random() < rate else cell for cell in truth[column]]
    return dirty, truth


def sailings(seed):
    """Thirty sites report on eighty ferries. Some are careless, some copy a stale time, many leave gaps."""
    dice = Random(seed)
    sites = [(_word(dice), dice.uniform(0.05, 0.8), dice.choice([0, 0, 0.9])) for _ in range(30)]

    def clock(minute):
        return f"{minute // 60 % 12 + 1}:{minute % 60:02} {'ap'[minute // 720 % 2]}.m."

    def report(minute, careless, gaps):
        if dice.random() < gaps:
            return None
        stale, off = clock(minute + 9), clock(minute + dice.randint(1, 20))
        return (
            dice.choice([stale, off, f"Mon {clock(minute)}"]) if dice.random() < careless else clock(minute)
        )

    dirty, truth = [], []
    for ferry in range(80):
        times = [dice.randrange(1440) for _ in range(3)]
        for site, careless, gaps in dice.sample(sites, 20):
            truth.append([site, f"F-{ferry}", *map(clock, times)])
            dirty.append([site, f"F-{ferry}", *(report(minute, careless, gaps) for minute in times)])
    return tuple(_by_column(["site", "ferry", "due", "left", "landed"], rows) for rows in (dirty, truth))


def households(seed, rows=3000):
    """Postcodes settle towns, and towns nearly settle regions. Values are mistyped, exchanged and lost."""
    dice = Random(seed)
    regions = sorted({_word(dice, 1).upper() for _ in range(20)})
    towns = [(_word(dice), dice.choice(regions)) for _ in range(rows // 30)]
    towns += [(name, dice.choice(regions)) for name, _ in towns[:5]]
    places = [(f"{code:05}", *dice.choice(towns)) for code in dice.sample(range(40_000), rows // 8)]
    names = [(_word(dice, 2), dice.choice("FM")) for _ in range(300)]
    made = [
        [*_skewed(dice, names), *dice.choice(places), str(dice.randrange(5, 200) * 500), dice.choice("YNNN")]
        for _ in range(rows)
    ]
    return _spoilt(
        dice,
        _by_column(["name", "sex", "postcode", "town", "region", "income", "retired"], made),
        0.04,
        postcode=lambda code: code.lstrip("0"),
        town=lambda town: dice.choice([_typo(dice, town), f"{town}-*", None]),
        region=lambda _: dice.choice(regions),
        income=lambda income: f"${int(income):,}",
    )


def articles(seed):
    """Mostly free text with true gaps, true variants and loose habits. Little of its dirt can be mended."""
    dice = Random(seed)
    journals = [
        (f"{_word(dice)} {_word(dice)}", dice.choice(["eng"] * 6 + ["fre", "ger"])) for _ in range(600)
    ]
    made = []
    for number in range(1000):
        journal, language = _skewed(dice, journals)
        language = dice.choice([language] * 6 + [language.upper(), None, "eng"])
        short = dice.choice([journal[:9], journal[:9], None])
        day = f"{dice.randint(1, 12)}/{dice.randint(1, 28)}/{dice.randint(1, 15):02}"
        authors = ", ".join(f"{_word(dice, 2)}é {_word(dice, 1)}" for _ in range(dice.randint(1, 4)))
        made.append([str(number), journal, short, language, str(_skewed(dice, range(1, 300))), day, authors])
    return _spoilt(
        dice,
        _by_column(["id", "journal", "short", "language", "volume", "published", "authors"], made),
        0.1,
        published=lambda day: "/".join(reversed(day.split("/"))),
        volume=lambda _: None,
        authors=lambda names: dice.choice([names.replace("é", "\ufffd"), names.encode().decode("latin-1")]),
    )


def films(seed):
    """Remakes share a title, directors mostly keep to a country, and values are written in many ways."""
    dice = Random(seed)
    countries = ["USA"] * 5 + ["UK", "India", "France", "Iran", "Iraq"]
    directors = [(f"{_word(dice, 2)} {_word(dice)}", dice.choice(countries)) for _ in range(300)]
    titles = [f"{_word(dice)}{dice.choice(['', '', ' 2', ' II', 's'])}" for _ in range(4000)]
    made = []
    for _ in range(1500):
        director, home = _skewed(dice, directors)
        country = home if dice.random() < 0.8 else dice.choice(countries)
        day = f"{dice.randint(1950, 2020)}-{dice.randint(1, 12):02}-{dice.randint(1, 28):02}"
        made.append(
            [
                dice.choice(titles),
                director,
                country,
                day,
                str(dice.randint(70, 190)),
                str(dice.randint(5, 90_000)),
            ]
        )
    return _spoilt(
        dice,
        _by_column(["title", "director", "country", "released", "minutes", "votes"], made),
        0.15,
        director=lambda name: dice.choice([name.upper(), f" {name}"]),
        released=lambda day: f"{day[5:7]}/{day[8:]}/{day[:4]}",
        minutes=lambda minutes: dice.choice(
            [f"{minutes} min", f"{int(minutes) // 60} hr. {int(minutes) % 60} min."]
        ),
        votes=lambda votes: f"{int(votes):,}",
    )


def league(seed):
    """A row for each club and year, which looks like sources that disagree. Coaches truly change."""
    dice = Random(seed)
    made = []
    for club in (_word(dice, 4) for _ in range(40)):
        coach, ground = _word(dice), f"{_word(dice)} Park"
        for year in range(2000, 2020):
            coach = _word(dice) if dice.random() < 0.15 else coach
            ground = f"{_word(dice)} Park" if dice.random() < 0.03 else ground
            made.append([club, str(year), coach, ground, str(dice.randint(20, 90))])
    truth = _by_column(["club", "year", "coach", "ground", "points"], made)
    return _spoilt(dice, truth, 0.05, club=lambda club: _typo(dice, club))
