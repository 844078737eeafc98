"""Tasks from a real dirty table and its truth."""

import pytest

from arena.drops.deal import deal, deal_together
from arena.drops.importing import aligned, save_task, task_from_pair
from arena.drops.importing.rules_from_truth import infer_rule
from arena.drops.tasks.catalogue import Catalogue
from arena.drops.tasks.loader import load_task
from arena.drops.tasks.spec import Pair, Sheet
from arena.table.files import read_bytes
from arena.wire.brief import ColumnRule
from arena.wire.errors import ArenaError
from tests.builders import Game


def pair_of(dirty, truth):
    return Pair(
        *(Sheet(list(side), list(map(list, zip(*side.values(), strict=True)))) for side in (dirty, truth))
    )


def numbered(wrong=(0, 5, 6, 29)):
    ids = [str(row) for row in range(30)]
    return pair_of(
        {"id": ids, "a": ["x" if row in wrong else "y" for row in range(30)]}, {"id": ids, "a": ["y"] * 30}
    )


@pytest.mark.parametrize(
    ("columns", "order"),
    [
        (["city", "zip_code", "id"], [2, 1, 0]),
        (["ZipCode", "ID", "City"], [1, 0, 2]),
        (["p", "q", "r"], [0, 1, 2]),
        (["city", "p", "q"], [1, 2, 0]),
    ],
)
def test_columns_match_by_name_else_by_position(columns, order):
    model = Sheet(["id", "zip_code", "city"], [[None] * 3])
    assert aligned(Sheet(columns, [[0, 1, 2]]), model, "clean", "dirty") == Sheet(model.columns, [order])


@pytest.mark.parametrize(
    ("sheet", "complaint"),
    [(Sheet(["a"], []), "clean has 0 rows and dirty has 1"), (Sheet(["a", "b"], [[1, 2]]), "2 columns")],
)
def test_unequal_shapes_are_refused(sheet, complaint):
    with pytest.raises(ArenaError, match=complaint):
        aligned(sheet, Sheet(["a"], [[1]]), "clean", "dirty")


@pytest.mark.parametrize(
    ("task_id", "pair", "complaint"),
    [
        ("a/b", numbered(), "cannot be one"),
        ("t", numbered(wrong=()), "nothing to repair"),
        ("t", pair_of({"a": []}, {"a": []}), "this table has 0"),
        ("t", pair_of({"": ["x"]}, {"": ["y"]}), "needs a name"),
        ("t", Pair(Sheet(["a", "a"], [[1, 2]]), Sheet(["a", "a"], [[1, 3]])), "Two columns"),
        ("t", pair_of({"a": [10**400]}, {"a": [1]}), "too large"),
    ],
)
def test_pair_that_makes_no_task_is_refused(task_id, pair, complaint):
    with pytest.raises(ArenaError, match=complaint):
        task_from_pair(task_id, pair)


def test_text_from_a_file_reaches_the_agent_as_it_was_written():
    grids = (read_bytes(b"zip,country\n02139,NA\n" + last, "t.csv") for last in (b"1,x\n", b"1,y\n"))
    task = task_from_pair("t", Pair(*(Sheet(grid.columns, grid.rows) for grid in grids)))
    assert task.private
    assert Game(deal(task, 0))("view").rows == [[0, "02139", "NA"], [1, "1", "x"]]


@pytest.mark.parametrize(
    ("sizes", "dealt"), [([None] * 4, [7, 7, 8, 8]), ([3, None], [3, 27]), ([1, 2], [1, 2])]
)
def test_drops_from_one_pair_are_disjoint_and_each_has_an_error(sizes, dealt):
    drops = deal_together(task_from_pair("t", numbered()), list(enumerate(sizes)))
    ids = [drop.tables["t"].cells("id") for drop in drops]
    assert list(map(len, ids)) == dealt
    assert len(set().union(*ids)) == sum(dealt)
    assert all("x" in drop.tables["t"].cells("a") for drop in drops)


@pytest.mark.parametrize(("sizes", "complaint"), [([None] * 5, "4 rows with errors"), ([20, 11], "need 31")])
def test_pair_too_small_for_its_drops_is_refused(sizes, complaint):
    with pytest.raises(ArenaError, match=complaint):
        deal_together(task_from_pair("t", numbered()), list(enumerate(sizes)))


def test_awkward_names_and_values_survive_saving(tmp_path):
    values = ["a\r\nb", '"""', "\\", "\x00\x7f", "=1+1", "😀", "2024-01-01", "nan", "{x}", " ", None]
    names = ["vocabulary", 'a."b"', "line\nbreak", "名前", "x+y:unique", "[[tables]]"]
    truth = {name: (values[at:] + values[:at]) * 12 for at, name in enumerate(names)}
    truth |= {f"code {at}": [f"{row}{value}" for row in range(132)] for at, value in enumerate(values)}
    truth |= {"prose": [f"{'語、' * 300}{row}" for row in range(132)], "blank": [None] * 132}
    task = task_from_pair("odd", pair_of(truth | {"blank": ["N/A"] * 132}, truth), private=False)
    save_task(task, tmp_path / "new")
    loaded = Catalogue([tmp_path / "new"]).get("odd")
    assert loaded == task
    drop = deal(loaded, 0)
    assert drop.checklist.run(drop.clean_tables()).failing == 0


def test_import_can_be_repeated_but_never_overwrites(tmp_path):
    task = task_from_pair("t", numbered())
    path = save_task(task, tmp_path)
    assert save_task(task, tmp_path) == path
    with pytest.raises(ArenaError, match="holds something else"):
        save_task(task_from_pair("t", numbered(wrong=[1])), tmp_path)
    assert load_task(path) == task


@pytest.mark.parametrize(
    "content", [None, b"{", b"\xff", b"[" * 100_000, b'{"columns":["id","a"],"rows":[[1]]}'], ids=range(5)
)
def test_damaged_sheet_is_reported_at_its_key(tmp_path, content):
    path = save_task(task_from_pair("t", numbered()), tmp_path)
    sheet = tmp_path / "t.truth.json"
    sheet.unlink()
    if content:
        sheet.write_bytes(content)
    with pytest.raises(ArenaError, match=r"t\.toml: tables\[0\]\.pair\.truth: "):
        load_task(path)


@pytest.mark.parametrize(
    ("truth", "rule"),
    [
        (["1", "20"], {"required": True, "type": "integer"}),
        (["1.5", None], {"type": "number"}),
        (["2024-01-31"], {"required": True, "type": "date"}),
        (["02139", "10001"], {"required": True, "trimmed": True}),
        (
            ["no", "si"] * 10,
            {"required": True, "trimmed": True, "case": "lowercase", "allowed": ("no", "si")},
        ),
        (
            [f"{row}-AB" for row in range(20)],
            {"required": True, "trimmed": True, "case": "uppercase", "pattern": r"[0-9]+\-[A-Z]+"},
        ),
        ([None], {}),
    ],
)
def test_rule_describes_the_form_of_the_truth(truth, rule):
    assert infer_rule("a", truth, truth) == ColumnRule(name="a", **rule)


def test_rule_never_names_a_value_that_only_the_truth_holds():
    rule = infer_rule("a", ["open"] * 50 + ["secret"], ["open"] * 50 + ["sxcret"])
    assert "secret" not in repr(rule)
