import pytest

from arena import load_agent
from tests.agents import pairs
from tests.agents.pairs import imported, play, real, unbriefed

Detective = load_agent("detective")
BRIEFS = [imported, unbriefed]


def changes(dirty, truth=None):
    """How many cells are changed, and how many repaired, with no rule in the brief."""
    grade = play(Detective, unbriefed(dirty, truth))
    return grade.cells_changed, grade.cells_repaired


def spoilt(cells, **wrong):
    """`spoilt(cells, r3="x")` has `x` in row 3."""
    return [wrong.get(f"r{row}", cell) for row, cell in enumerate(cells)]


@pytest.mark.parametrize("brief", BRIEFS)
def test_detective_beats_the_published_result_on_hospital(brief):
    assert play(Detective, brief(*real("hospital"))).f1 >= 0.85


@pytest.mark.parametrize("brief", BRIEFS)
def test_detective_does_good_on_beers(brief):
    assert play(Detective, brief(*real("beers"))).error_drop > 0.3


@pytest.mark.parametrize("name", ["hospital", "beers"])
def test_detective_leaves_a_clean_real_table_unchanged(name):
    assert changes(real(name)[1]) == (0, 0)


@pytest.mark.parametrize("brief", BRIEFS)
@pytest.mark.parametrize("make", [pairs.sailings, pairs.households, pairs.films, pairs.league])
def test_detective_mends_other_kinds_of_dirt(make, brief):
    grade = play(Detective, brief(*make(seed=11)))
    assert grade.error_drop > 0.75
    assert grade.precision > 0.95


@pytest.mark.parametrize("brief", BRIEFS)
def test_detective_does_no_harm_where_little_can_be_mended(brief):
    grade = play(Detective, brief(*pairs.articles(seed=11)))
    assert (grade.precision, grade.damage.cells_broken) == (1, 0)


@pytest.mark.parametrize("make", [pairs.sailings, pairs.households, pairs.films, pairs.league])
def test_detective_leaves_a_clean_table_unchanged(make):
    assert changes(make(seed=12)[1]) == (0, 0)


def test_rare_value_near_a_frequent_one_is_left_without_other_evidence():
    assert changes({"name": ["Maria"] * 60 + ["Marie", "Oskar", "Priya", "Tomasz", "Wen"]}) == (0, 0)


def test_recurring_misspellings_of_a_few_labels_are_mended():
    truth = ["pending", "shipped", "returned"] * 20
    dirty = spoilt(truth, r0="pendng", r1="shiped", r2="retruned", r3="pemding", r4="shippde")
    assert changes({"status": dirty}, {"status": truth}) == (5, 5)


def test_group_that_follows_a_rule_of_its_own_is_not_outvoted():
    shops = [(f"shop{n}", "uk" if n else "us") for n in range(12)]
    rows = [(shop, land, f"item{n}", f"{land}-item{n}") for shop, land in shops for n in range(10)]
    assert changes(dict(zip("abcd", map(list, zip(*rows, strict=True)), strict=True))) == (0, 0)


def test_wrong_key_is_mended_and_not_what_depends_on_it():
    truth = {name: [f"{name}{n % 10}{n % 10}{n % 10}" for n in range(100)] for name in "abc"}
    codes = spoilt(truth["a"], **{f"r{row}": truth["a"][row + 3] for row in range(5)})
    assert changes(truth | {"a": codes}, truth) == (5, 5)


def test_swapped_cells_go_back_to_their_columns():
    truth = {"colour": ["red", "green", "blue"] * 20, "size": ["small", "large"] * 30}
    dirty = {"colour": spoilt(truth["colour"], r0="small"), "size": spoilt(truth["size"], r0="red")}
    assert changes(dirty, truth) == (2, 2)


def test_codes_take_the_punctuation_of_the_majority():
    truth = [f"({200 + n}) 555-01{n:02}" for n in range(40)]
    dirty = [f"{200 + n}.555.01{n:02}" for n in range(6)] + truth[6:]
    assert changes({"phone": dirty}, {"phone": truth}) == (6, 6)


@pytest.mark.parametrize(
    "cells", [[None] * 30, ["x"], ["", " ", "\0", "9" * 400, "{}"] * 6, [1, 1.0, True] * 9]
)
def test_detective_finishes_on_a_degenerate_table(cells):
    assert changes({"a": cells, "b": cells[::-1], "source": cells})[1] == 0


def test_counting_numbers_get_no_leading_zeros():
    assert changes({"id": [*map(str, range(900, 1400)), "0142"]}) == (0, 0)


def test_rare_label_of_other_words_is_no_misspelling():
    truth = ["large brown envelope", "small white envelope"] * 30 + ["large green envelope"]
    dirty = spoilt(truth, **{f"r{row}": truth[row][:row] + "q" + truth[row][row + 1 :] for row in range(5)})
    assert changes({"item": dirty}, {"item": truth}) == (5, 5)
