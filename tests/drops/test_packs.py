"""The built-in pack, and a host's own."""

import re

import msgspec
import pytest

from arena import ArenaError
from arena.drops.deal import deal_with_habits
from arena.drops.tasks.catalogue import Catalogue
from arena.drops.tasks.loader import built_in_pack
from arena.drops.tasks.packs import GIVEN_PARAMETERS, pack_problems
from arena.table.sql import evaluate
from arena.table.sql.budget import Budget
from arena.table.sql.functions import scalar_functions

CHANGES = built_in_pack().changes
# SQLite's own that neither round nor write a float. `sum` is used on integers only.
STABLE = """abs coalesce first_value iif lag lead length ltrim max min nth_value replace rtrim substr sum
    upper cast over"""

SECRET = """
[changes.warehouse_suffix]
family = "formats"
fits = ["name", "address"]
sql = "value || :tag"
undo = "substr(value, 1, length(value) - length(:tag))"
parameters = { tag = [" (WH7)"] }
"""


def own_task(folder, pack=SECRET, packs='["builtin", "secret"]', more=""):
    (folder / "packs").mkdir()
    (folder / "packs" / "secret.toml").write_text(pack)
    (folder / "mine.toml").write_text(f'extends = "expert_people"\nid = "mine"\npacks = {packs}\n{more}')
    return Catalogue([folder]).get("mine")


def test_built_in_pack_has_sixty_described_changes_with_sound_sql():
    assert len({change.sql for change in CHANGES.values() if change.description}) >= 60
    assert list(pack_problems(built_in_pack())) == []


def test_built_in_changes_use_only_functions_that_no_sqlite_version_alters():
    allowed = {*STABLE.split(), *scalar_functions(Budget(0))}
    for name, change in CHANGES.items():
        code = re.sub("'[^']*'", "''", f"{change.sql} {change.undo} {change.other_sql}")
        assert set(re.findall(r"(\w+)\(", code.lower())) <= allowed, name


@pytest.mark.parametrize(
    ("name", "parameters", "before", "after"),
    [
        ("sorted_alone", {}, ["b", "c", "a"], ["a", "b", "c"]),
        ("fill_down", {"batch": 3}, [1, 2, 3, 4], [1, 1, 3, 3]),
        ("next_in_list", {}, ["a", "c", "b", "a"], ["b", "a", "c", "b"]),
        ("running_total", {}, [5, 1, 2], [5, 6, 8]),
        ("cents", {}, [12.5], [1250]),
        ("tax_included", {"per_mille": 190}, [100], [119]),
        ("fahrenheit", {}, [100, -40], [212, -40]),
        ("overflow", {"modulus": 256}, [300], [44]),
        ("scientific_notation", {}, ["+9912345678"], ["+9912345000"]),
        ("pivot_year", {"pivot": "50"}, ["1949-05-01", "1951-05-01"], ["2049-05-01", "1951-05-01"]),
        ("day_and_month", {}, ["2020-03-04", "2020-03-14"], ["2020-04-03", "2020-03-14"]),
        ("time_zone", {"hours": -5}, ["2020-01-01T03:00"], ["2019-12-31T22:00"]),
        ("serial_date", {}, ["2020-01-01"], [43831]),
        ("local_date", {"day_first": 1, "mark": "."}, ["2020-03-04"], ["04.03.2020"]),
        ("last_word_first", {}, ["Acme Tools Limited"], ["Limited, Acme Tools"]),
        ("mojibake", {}, ["Müller"], ["Müller".encode().decode("latin-1")]),
        ("transliterated", {}, ["Müller"], ["Mueller"]),
        ("qwertz_keyboard", {}, ["Yaz"], ["Zay"]),
        ("tens_and_units", {}, ["No 147"], ["No 174"]),
        ("drift", {"spread": 4, "by": 0.5, "size": 2}, [10, 10], [11, 12]),
    ],
)
def test_change_does_what_it_says_and_its_undo_takes_it_back(name, parameters, before, after):
    def run(expression, cells):
        columns = {"value": cells, "position": list(range(1, len(cells) + 1))}
        return evaluate(expression, columns, GIVEN_PARAMETERS | parameters)

    assert run(CHANGES[name].sql, before) == after
    if CHANGES[name].undo:
        assert run(CHANGES[name].undo, after)[0] == before[0]


def test_private_pack_makes_habits_and_a_private_task_and_its_names_are_in_no_drop(tmp_path):
    task = own_task(tmp_path)
    drop, habits = deal_with_habits(task, 0, 400)
    assert task.private
    assert any("warehouse_suffix" in habit.changes for habit in habits)
    stored = msgspec.json.encode(drop.record()).decode()
    assert "(WH7)" in stored
    assert not re.search("warehouse_suffix|secret|:tag", stored + str(task.info()))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("value || :tag", "valeu || :tag", r"changes.warehouse_suffix.sql: There is no column 'valeu'"),
        ("value || :tag", "value ||", r"changes.warehouse_suffix.sql: .*syntax error"),
        ("value || :tag", "value || :label", r"changes.warehouse_suffix.sql: .*label"),
        ("value || :tag", "random()", r"changes.warehouse_suffix.sql: .*chance"),
        ("value || :tag", "date('now')", r"changes.warehouse_suffix.sql: .*clock"),
        ("value || :tag", "max(value)", r"changes.warehouse_suffix.sql: .*one value for each row"),
        ("length(:tag)", "length(other)", r"changes.warehouse_suffix.undo: There is no column 'other'"),
        ('"address"', '"adress"', r"changes.warehouse_suffix.fits\[1\]: .*'adress'.*Choose from: any,"),
        ('"formats"', '"ours"', r"changes.warehouse_suffix.family: .*Choose from: dates,"),
        ('sql = "value || :tag"', "", r"changes.warehouse_suffix: .*missing required field `sql`"),
        ("undo =", "unod =", r"changes.warehouse_suffix: .*unknown field `unod`"),
        ('[" (WH7)"]', "[]", r"changes.warehouse_suffix.parameters.*length >= 1"),
        ('[" (WH7)"]', "[inf]", r"changes.warehouse_suffix.parameters: .*finite"),
        ("[changes.warehouse_suffix]", "", r"changes: Expected at least one entry"),
        ("[changes.warehouse_suffix]", "[changes", r"not valid TOML"),
    ],
)
def test_bad_pack_is_refused_with_its_file_entry_and_cause(tmp_path, old, new, message):
    with pytest.raises(ArenaError, match=rf"secret\.toml: {message}"):
        own_task(tmp_path, SECRET.replace(old, new, 1))


def test_missing_pack_is_refused_with_where_it_belongs(tmp_path):
    with pytest.raises(ArenaError, match=r"mine\.toml: packs: .*Did you mean 'secret'.*NAME\.toml"):
        own_task(tmp_path, packs='["secrt"]')


def test_pack_among_the_tasks_is_refused_with_where_it_belongs(tmp_path):
    (tmp_path / "secret.toml").write_text(SECRET)
    with pytest.raises(ArenaError, match=r"secret\.toml: changes: This is a pack.*packs"):
        Catalogue([tmp_path])


@pytest.mark.slow
def test_pack_too_narrow_to_stand_alone_is_told_to_add_the_built_in_one(tmp_path):
    little_noise = 'sources = { names = ["a", "b", "c", "d", "e", "f"], dirt = 0.1, noise = 0, gaps = 0 }'
    with pytest.raises(ArenaError, match=r'over 30% of the cost.*such as "builtin"'):
        deal_with_habits(own_task(tmp_path, packs='["secret"]', more=little_noise), 0, 120)


def test_entry_that_fails_only_on_real_values_is_named_when_it_is_dealt(tmp_path):
    task = own_task(tmp_path, SECRET.replace("value || :tag", "standardize(value, 'shouting')"))
    with pytest.raises(ArenaError, match=r"changes.warehouse_suffix fails on .*'shouting'"):
        deal_with_habits(task, 0, 400)
