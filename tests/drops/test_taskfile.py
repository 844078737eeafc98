"""Task files: what loads, what it deals, and what a mistake is answered with."""

import contextlib
import copy
import re
import tomllib
from pathlib import Path

import pytest
import tomli_w
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from arena.drops.deal import deal
from arena.drops.tasks.catalogue import BUILT_IN, Catalogue
from arena.drops.tasks.loader import load_task
from arena.referee.grading import grade
from arena.wire.errors import ArenaError
from tests.builders import Game

SHOP = Path(__file__).with_name("shop.toml").read_text(encoding="utf-8")


def write(folder, text, name="shop.toml"):
    path = folder / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


@pytest.mark.parametrize("seed", range(5))
def test_task_of_two_tables_in_another_locale_is_solved_by_its_brief(tmp_path, seed):
    game = Game(deal(load_task(write(tmp_path, SHOP)), seed))
    assert (len(game.rows("people")), len(game.rows("orders"))) == (10, 20)
    game("remove_duplicates", columns=["id"])
    game("map_values", column="tier", mapping={"?": None})
    game("fill_missing", column="tier", strategy="mode")
    game(
        "drop_rows",
        table="orders",
        rows=[row[0] for row in game("view", failing="orders.buyer:references").rows],
    )
    game("standardize_format", column="total", format="currency")
    game("limit_range", column="total", min=0, max=5000, action="clamp")
    game("fill_missing", column="total", strategy="mean")
    game("parse_date", column="day")
    assert (game.position.grade.score, game.position.check_score) == (1, 1)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('id = "shop"', "", "top level: Object missing required field `id`"),
        ('id = "shop"', 'id = "../x"', "id: Expected `str` matching"),
        ("rows = 20", "row = 20", "top level: Object contains unknown field `row`"),
        ("rows = 20", "rows = ", "not valid TOML: Invalid value (at line 3"),
        ("rows = 20", "rows = " + "9" * 5000, "not valid TOML"),
        ("rows = 20", "a" + ".a" * 1500 + " = 1", "top level: Nested too deeply"),
        ("rows = 20", "format = 2", "format: This release reads format 1"),
        ('"orders"', '"people"', "tables[1].name: Two tables"),
        ('name = "tag"', 'name = "id"', "tables[0].columns[2].name: Two columns"),
        ('unique = [["id"]]', 'unique = [["ID"]]', "tables[0].unique[0]: There is no column 'ID'. Did you"),
        ('unique = [["id"]]', "", "tables[0].faults[0]: Nothing tells an agent that rows repeat"),
        ("share = 0.2", "share = 0.8", "tables[0].faults: Added rows"),
        ('"junk"', '"trash"', "tables[0].faults[1].kind: Invalid value 'trash'"),
        ('["?"]', '["a"]', "tables[0].faults[1]: Nothing tells an agent how to repair it"),
        ('"total", type', '"total", determined_by = ["buyer"], type', "tables[1].faults[1]: Nothing tells"),
        ("[1, 2]", "[1]", "tables[0].columns[1].generate: Expected 2 `weights`"),
        ("{tier}", "{later}", "tables[0].columns[2].generate: There is no earlier column 'later'"),
        ("{tier}", "{tier", "tables[0].columns[2].generate:"),
        ('name = "tag"', 'name = "tag", required = true', "tables[0].columns[2].generate.blank:"),
        ('name = "tag"', 'name = "tag", pattern = "("', "tables[0].columns[2].pattern: The pattern is not"),
        ('name = "tag"', 'name = "tag", default = 1', "tables[0].columns[2].default:"),
        (
            'allowed = ["a", "b"]',
            'allowed = { vocabulary = "no.such" }',
            "tables[0].columns[1].allowed: There",
        ),
        ('["people", "id"]', '["people", "key"]', "tables[1].columns[0].references: There is no column"),
        ("min = 0,", "min = 6000,", "tables[1].columns[1].min: `min` is above `max`"),
        ("min = 0,", "min = nan,", "tables[1].columns[1].min: Expected a finite number"),
        ("[10]", f"[{10**400}]", "tables[1].faults[1].factors[0]: Expected an integer of at most 64 bits"),
        ("min = 900, max = 4000.5", "min = 1e308, max = 1e308", "tables[1].columns[1].generate.min:"),
        ('if_missing = "mean", ', "", "tables[1].faults[2]: Nothing tells an agent"),
        ('per = "buyer"', 'per = "people.id"', "tables[1].columns[2].generate: Only a `reference`"),
    ],
    ids=lambda text: text[:30],
)
def test_mistake_names_the_file_and_the_key(tmp_path, old, new, complaint):
    assert old in SHOP
    path = write(tmp_path, SHOP.replace(old, new, 1))
    with pytest.raises(ArenaError) as raised:
        load_task(path)
    assert raised.value.message.startswith(f"{path}: {complaint}")


def test_vocabulary_is_held_to_the_rules_of_a_task_file(tmp_path):
    write(tmp_path, "days = [2024-01-31]\nodd = [inf]", "vocabularies/mine.toml")
    text = SHOP.replace(
        'kind = "serial", start = 10', 'kind = "choice", values = { vocabulary = "mine.days" }'
    )
    assert set(deal(load_task(write(tmp_path, text)), 0).tables["people"].cells("id")) == {"2024-01-31"}
    with pytest.raises(ArenaError, match="Expected a finite number"):
        load_task(write(tmp_path, text.replace("mine.days", "mine.odd")))


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (re.sub(r"(?ms)^faults = .*?^(?=columns)", "", SHOP), "puts no errors"),
        (SHOP.replace("{tier}-", "x" * 10_001), "makes cells of over 10,000"),
        (
            SHOP.replace('"number", min = 900, max = 4000.5, decimals = 2', '"serial", prefix = "x"').replace(
                '"clamp"', '"null"'
            ),
            "orders.total no values to take the mean of",
        ),
    ],
    ids=["faultless", "long", "meanless"],
)
def test_task_that_cannot_be_dealt_says_why(tmp_path, text, complaint):
    with pytest.raises(ArenaError, match=complaint):
        deal(load_task(write(tmp_path, text)), 0)


def test_catalogue_gives_the_newest_version_unless_one_is_named(tmp_path):
    write(tmp_path, "version = 2\n" + SHOP, "a.toml")
    write(tmp_path, SHOP, "b.toml")
    catalogue = Catalogue([tmp_path, tmp_path])
    assert (catalogue.get("shop").version, catalogue.get("shop@1").version) == (2, 1)
    write(tmp_path, SHOP, "c.toml")
    with pytest.raises(ArenaError, match=r"c\.toml: id: shop@1 is taken by .*b\.toml"):
        Catalogue([tmp_path])


def test_missing_folder_is_named(tmp_path):
    with pytest.raises(ArenaError, match="nowhere is not a folder of tasks"):
        Catalogue([tmp_path / "nowhere"])


def test_example_in_the_docs_deals(tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "task-files.md").read_text(encoding="utf-8")
    write(tmp_path, re.search(r"(?s)```toml\n(.*?)```", page)[1])
    drop = deal(Catalogue([tmp_path]).get("members"), 0)
    assert grade(drop, drop.checklist.run(drop.clean_tables())).check_score == 1


def places(node, path=()):
    children = node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ()
    for key, child in children:
        yield (*path, key), child
        yield from places(child, (*path, key))


DOCUMENTS = [tomllib.loads(text) for text in (SHOP, (BUILT_IN / "sales_transactions.toml").read_text())]
EXTREMES = [0, 1, -1, 0.001, 0.999, 1e15, 1e308, 2**63 - 1, "", "{", True, [], ["x", 1.5, True]]


@st.composite
def mutants(draw):
    """A sound task in which a few values are extreme, or are what the same key holds elsewhere."""
    document = copy.deepcopy(draw(st.sampled_from(DOCUMENTS)))
    for _ in range(draw(st.integers(1, 3))):
        (*path, key), _ = draw(st.sampled_from(list(places(document))))
        alike = [value for each in DOCUMENTS for at, value in places(each) if at[-1] == key]
        parent = document
        for part in path:
            parent = parent[part]
        parent[key] = copy.deepcopy(draw(st.sampled_from(alike or EXTREMES) | st.sampled_from(EXTREMES)))
    return document


@settings(
    derandomize=True, database=None, deadline=None, max_examples=250, suppress_health_check=list(HealthCheck)
)
@given(mutants(), st.sampled_from([1, 2, 12]))
def test_no_task_file_crashes_the_loader_or_the_dealer(tmp_path, document, rows):
    with contextlib.suppress(ArenaError):
        task = load_task(write(tmp_path, tomli_w.dumps(document)), [BUILT_IN / "vocabularies"])
        game = Game(deal(task, 0, rows))
        game("submit")
        assert game.reply()
        assert game.position.grade.errors_dealt > 0
