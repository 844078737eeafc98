"""Each finder on a small table: what it is sure of, and what it must not be."""

from random import Random

import pytest

from arena.agents.evidence import CONTENTS, FORMATS, Context, fields_of, propose

FINDERS = {finder.name: finder for finder in (*FORMATS, *CONTENTS)}
TYPOS = {
    "pendng": "pending",
    "shiped": "shipped",
    "retruned": "returned",
    "pemding": "pending",
    "shippde": "shipped",
}
STATUSES = ["pending", "shipped", "returned"] * 20


def proposed(finder, least=0.9, typos=0, **columns):
    """The old and new values of the proposals that reach a confidence."""
    proposals = propose(FINDERS[finder], Context(fields_of(columns), typos))
    return {columns[each.column][each.rows[0]]: each.value for each in proposals if each.confidence >= least}


def names(count):
    dice = Random(0)
    return [
        "".join(dice.choice("bdgkmprt") + dice.choice("aeiou") for _ in range(4)).title()
        for _ in range(count)
    ]


def test_recurring_typos_are_sure_and_a_lone_one_only_in_a_damaged_table():
    assert proposed("spelling", a=[*STATUSES, *TYPOS]) == TYPOS
    assert proposed("spelling", a=[*STATUSES, "retruned"]) == {}
    assert proposed("spelling", typos=20, a=[*STATUSES, "retruned"]) == {"retruned": "returned"}


@pytest.mark.parametrize(
    ("common", "rare"),
    [
        ("Ward A", ["Ward B"]),
        ("Route 12", ["Route 12A"]),
        ("Level 10", ["Level 11"]),
        ("Austria", ["Austrib"] * 9),
    ],
)
def test_a_true_neighbour_is_not_taken_for_a_typo_even_among_typos(common, rare):
    assert proposed("spelling", a=[*STATUSES, *TYPOS, *[common] * 40, *rare]).keys() <= TYPOS.keys()


def test_among_many_rare_names_one_that_differs_by_a_letter_is_doubtful():
    column = [*STATUSES, *TYPOS, *names(60), *["Perry"] * 5, "Terry"]
    assert {"retruned", "Terry"} & proposed("spelling", typos=20, a=column).keys() == {"retruned"}


def test_rare_short_codes_are_no_typos_of_a_common_one():
    assert proposed("spelling", typos=50, a=["CA"] * 300 + ["GA", "MA", "PA", "WA", "VA", "CO"]) == {}


def test_a_typo_between_two_common_values_is_doubtful():
    assert "hiring" not in proposed("spelling", a=[*STATUSES, *TYPOS, *["firing", "wiring"] * 20, "hiring"])


def test_a_misspelt_word_is_found_in_values_that_all_differ():
    schools = [f"{name} Primary School" for name in names(60)]
    wrong = ["Primray School", "Primary Schol", "Prmary School", "Primary Shcool", "Primarty School"]
    expected = {f"Oak{n} {words}": f"Oak{n} Primary School" for n, words in enumerate(wrong)}
    assert proposed("words", a=[*schools, *expected]) == expected


def test_scattered_letters_are_strays_but_suffixes_and_replaced_digits_are_not():
    codes = [str(10_000 + 37 * n) for n in range(200)]
    strays = {"2k0001": "20001", "20p002": "20002", "200w03": "20003", "2000r4": "20004", "t20005": "20005"}
    assert proposed("letters", a=[*codes, *strays]) == strays
    assert proposed("letters", a=[*codes, *(f"2000{n}{letter}" for n, letter in enumerate("abcdef"))]) == {}
    assert proposed("letters", a=[*codes, "7", "7001", *(f"2{letter}001" for letter in "kpwrt")]) == {}


def test_a_code_that_belongs_to_another_name_is_outvoted_surely_only_in_a_damaged_table():
    towns = names(10) * 12
    codes = [f"code {n % 10}" for n in range(120)]
    dirty = [f"code {n + 4}" for n in range(5)] + codes[5:]
    table = {"town": towns, "twin": [town.upper() for town in towns], "code": dirty}
    expected = dict(zip(dirty[:5], codes[:5], strict=True))
    assert proposed("votes", typos=20, **table) == expected
    assert (proposed("votes", **table), proposed("votes", 0.5, **table)) == ({}, expected)


def test_a_typo_in_a_composite_is_blamed_on_the_spelling_that_no_other_row_has():
    streets, kinds = names(60), ["Road", "Lane"] * 30
    whole = [f"{street} {kind}" for street, kind in zip(streets, kinds, strict=True)]
    whole[0], whole[1], kinds[2], kinds[3] = f"{streets[0]} Raod", f"{streets[1]} Lne", "Rod", "Lanne"
    streets[4] += "x"
    assert proposed("composites", typos=9, street=streets, kind=kinds, whole=whole) == {
        whole[0]: f"{streets[0]} Road",
        whole[1]: f"{streets[1]} Lane",
        "Rod": "Road",
        "Lanne": "Lane",
    }


@pytest.mark.parametrize("odd", [["1.5e-05"] * 6, ["$5", "€6"] * 3, ["7 or more"] * 6, ["1,002"] * 6])
def test_a_number_is_not_surely_stripped_of_what_may_matter(odd):
    assert proposed("numbers", a=[*map(str, range(0, 990, 10)), *odd]) == {}


def test_a_date_that_reads_both_ways_is_doubtful():
    days = [f"2024-{n % 12 + 1:02}-{n % 28 + 1:02}" for n in range(40)]
    odd = [f"0{n}/11/2024" for n in range(1, 7)]
    assert (len(proposed("dates", a=days + odd)), len(proposed("dates", 0.5, a=days + odd))) == (0, 6)


def test_a_far_number_and_a_total_that_disagrees_are_pointed_out():
    net, tax = [n * 7 + 3 for n in range(40)], [n * n % 31 + 2 for n in range(40)]
    gross = [90_000, *(one + other for one, other in zip(net[1:], tax[1:], strict=True))]
    assert proposed("outliers", 0.25, gross=gross) == {90_000: None}
    assert proposed("sums", 0.25, net=net, tax=tax, gross=gross) == {90_000: 5}
