"""What each fault writes, and where it falls."""

from collections import Counter

import pytest
import tomli_w

from arena.drops.deal import deal
from arena.drops.tasks.loader import load_task
from arena.wire.errors import ArenaError


@pytest.fixture
def load(tmp_path):
    def load(columns, faults, *, table=None, **task):
        tables = [{"name": "t", "columns": columns, "faults": faults, **(table or {})}]
        path = tmp_path / "task.toml"
        path.write_text(tomli_w.dumps({"id": "t", "rows": 60, **task, "tables": tables}), encoding="utf-8")
        return load_task(path)

    return load


def column(name, *values, **rule):
    return {"name": name, "generate": {"kind": "choice", "values": list(values)}, **rule}


def wrong_rows(drop, name):
    return drop.tables["t"].select(drop.truths["t"].wrong(name, drop.tables["t"].columns[name])).tolist()


SERIAL = {"name": "id", "type": "integer", "generate": {"kind": "serial"}}
DATE, WHOLE, MONEY = {"type": "date"}, {"type": "integer"}, {"type": "number", "decimals": 2}
CASE = {"kind": "case", "column": "a", "share": 0.2}


@pytest.mark.parametrize(
    ("value", "rule", "kind", "keys", "shown"),
    [
        ("2024-03-12", DATE, "date_format", {"styles": ["two_digit_year"]}, {"03-12-24"}),
        ("2023-03-15", DATE, "serial_date", {}, {45000}),
        (30, WHOLE, "number_format", {"styles": ["words"]}, {"thirty"}),
        (2521, WHOLE, "number_format", {"styles": ["words"]}, {"two thousand five hundred twenty-one"}),
        (12.5, MONEY, "number_format", {"styles": ["percent"]}, {"12.5%"}),
        (
            -1200.5,
            MONEY,
            "number_format",
            {"styles": ["accounting", "suffix"]},
            {"(1,200.50)", "-1,200.50 $"},
        ),
        (1.25, MONEY | {"units": {"g": 0.001}}, "unit", {}, {"1250 g"}),
        ("02139", {"pattern": r"\d{5}"}, "lost_zeros", {}, {2139}),
        ("José", {}, "mojibake", {}, {"JosÃ©"}),
        (17, WHOLE, "corrupt_key", {}, {"17", " 17", "17 "}),
        ("C-1", {"pattern": r"C-\d"}, "corrupt_key", {"styles": ["case"]}, {"c-1"}),
        ("a@b.org", {"format": "email"}, "email_format", {}, {" a@b.org ", "mailto:a@b.org", "<a@b.org>"}),
        ("+442079460123", {"format": "phone"}, "phone_format", {}, {"+44 207 946 0123", "+44 207-946-0123"}),
    ],
)
def test_disguise_writes_the_value_in_another_way(load, value, rule, kind, keys, shown):
    drop = deal(load([column("a", value, **rule)], [{"kind": kind, "column": "a", "share": 1, **keys}]), 0)
    assert set(drop.tables["t"].cells("a")) == shown
    assert set(drop.clean_tables()["t"].cells("a")) == {value}


@pytest.mark.parametrize(
    ("value", "rule", "kind", "keys"),
    [
        ("1924-03-12", DATE, "date_format", {"styles": ["two_digit_year"]}),
        ("02139", {"pattern": r"\d{4,5}"}, "lost_zeros", {}),
        ("Voilà", {}, "mojibake", {}),
        ("Straße", {"case": "title_case", "allowed": ["Straße", "straße"]}, "case", {}),
    ],
)
def test_disguise_that_could_not_be_undone_is_not_dealt(load, value, rule, kind, keys):
    with pytest.raises(ArenaError, match="puts no errors"):
        deal(load([column("a", value, **rule)], [{"kind": kind, "column": "a", "share": 1, **keys}]), 0)


def test_typo_is_never_as_near_to_another_value(load):
    rule = column("a", "Anna", allowed=["Anna", "Anne"])
    shown = set(deal(load([rule], [{"kind": "typo", "column": "a", "share": 1}]), 0).tables["t"].cells("a"))
    assert "Ana" in shown
    assert not shown & {"Ann", "Anns"}


def test_faults_pile_up_on_one_cell(load):
    faults = [{"kind": kind, "column": "a", "share": 1} for kind in ("case", "mojibake", "whitespace")]
    drop = deal(load([column("a", "José", case="name", trimmed=True)], faults), 0)
    assert {cell.strip() for cell in drop.tables["t"].cells("a")} == {"josÃ©", "JOSÃ‰"}
    assert drop.errors_by_family() == {"case": 60, "encoding": 60, "whitespace": 60}


def test_fault_by_source_falls_on_one_source_that_changes_with_the_seed(load):
    task = load([column("a", "Al", case="name"), column("from", "x", "y")], [CASE | {"by": "from"}])
    drops = [deal(task, seed) for seed in range(8)]
    sources = [{drop.tables["t"].cells("from")[row] for row in wrong_rows(drop, "a")} for drop in drops]
    assert {tuple(each) for each in sources} == {("x",), ("y",)}


def test_fault_by_batch_falls_on_neighbouring_keys(load):
    drop = deal(load([SERIAL, column("a", "Al", case="name")], [CASE | {"batch": True}]), 0)
    ids, wrong = drop.tables["t"].cells("id"), wrong_rows(drop, "a")
    marks = "".join("x" if row in wrong else "." for row in sorted(range(60), key=ids.__getitem__))
    assert "x" * 12 in marks * 2


def test_habit_falls_on_every_row_of_its_source_and_breaks_no_check(load):
    habit = {"kind": "scaled", "factor": 100, "where": ["from", "x"]}
    drop = deal(load([column("from", "x", "y"), column("a", 19.99, **MONEY, habits=[habit])], []), 0)
    assert {tuple(row[1:]) for row in drop.tables["t"].read(drop.tables["t"].rows)} == {
        ("x", 1999),
        ("y", 19.99),
    }
    assert drop.report.failing == 0
    assert any('from is "x"' in line and "100 times" in line for line in drop.brief.instructions)


def test_rule_in_words_is_told_but_is_not_in_the_briefs_data(load):
    total = {"name": "b", **WHOLE, "formula": "2 * id", "in_words": ["formula"]}
    drop = deal(load([SERIAL, total], [{"kind": "contradiction", "column": "b", "share": 0.1}]), 0)
    assert (drop.brief.tables[0].rule("b").formula, drop.report.failing) == (None, 0)
    assert any("equal to 2 * id" in line for line in drop.brief.instructions)
    assert drop.errors_by_family() == {"sums": 6}


def test_decoys_are_part_of_the_truth(load):
    decoys = [
        {"kind": "rarity", "column": "a", "values": ["Null"], "share": 0.05},
        {"kind": "twins", "columns": ["n"], "share": 0.1},
    ]
    columns = [column("a", "Al", case="name"), SERIAL | {"name": "n"}]
    clean = deal(load(columns, [CASE], table={"decoys": decoys}), 0).clean_tables()["t"]
    assert Counter(clean.cells("a")) == {"Al": 57, "Null": 3}
    assert Counter(Counter(clean.cells("n")).values()) == {1: 48, 2: 6}


def test_drop_with_too_much_of_one_family_is_not_dealt(load):
    with pytest.raises(ArenaError, match="one fault family make over 30%"):
        deal(load([column("a", "Al", case="name")], [CASE], max_family_share=0.3), 0)


def test_variants_change_together_only_within_one_option(load):
    variants = {"a": ["x", "y"], "kind": [{"case": "name", "v": "Al $$"}, {"case": "uppercase", "v": "AL"}]}
    task = load([column("$a", "$kind.v", case="$kind.case")], [CASE | {"column": "$a"}], variants=variants)
    drops = [deal(task, seed, 5) for seed in range(24)]
    rules = [(drop.brief.tables[0].columns[0], drop.clean_tables()["t"]) for drop in drops]
    assert {(rule.name, rule.case, clean.cells(rule.name)[0]) for rule, clean in rules} == {
        (name, *kind) for name in "xy" for kind in (("name", "Al $"), ("uppercase", "AL"))
    }


@pytest.mark.parametrize(
    ("columns", "faults", "task", "complaint"),
    [
        ([column("$b", "A")], [], {"variants": {"a": ["x"]}}, r"variants: \$b: There is no variant"),
        ([column("a", "A", case="$c")], [], {"variants": {"c": ["name", "odd"]}}, "case: Invalid enum"),
        ([column("a", "A")], [], {"variants": {"c": []}}, "a list of options"),
        ([column("a", "A")], [], {"variants": {"n": [5, 6]}, "rows": "$n"}, "may vary"),
        ([{"name": "a", **WHOLE, "formula": "open('x')"}], [], {}, "formula: A formula has only"),
        ([{"name": "a", **WHOLE, "formula": "b + 1"}], [], {}, "There is no column 'b'"),
        ([column("a", "A")], [{"kind": "typo", "column": "a", "share": 1}], {}, "Nothing tells an agent"),
        ([column("a", "A", case="name")], [CASE | {"by": "z"}], {}, "There is no column 'z'"),
        (
            [
                column("s", "x"),
                column("a", 1, **WHOLE, habits=[{"kind": "scaled", "factor": 2, "where": ["s", "x"]}]),
            ],
            [{"kind": "disguised_null", "column": "s", "share": 0.1}],
            {},
            "by which an agent knows the source",
        ),
        (
            [column("a", "A", determined_by=["b"]), column("b", "B", determined_by=["a"])],
            [{"kind": "missing", "column": "a", "share": 0.1}],
            {},
            "in a circle",
        ),
    ],
)
def test_unsound_task_is_refused_when_it_is_loaded(load, columns, faults, task, complaint):
    with pytest.raises(ArenaError, match=complaint):
        load(columns, faults, **task)
