from fractions import Fraction

import pytest

from arena.table.values.numbers import (
    decimal_mark,
    read_boolean,
    read_currency,
    read_integer,
    read_number,
    read_percentage,
    round_half_away,
)


def typed(value):
    return type(value), value


@pytest.mark.parametrize("mark", ".,")
@pytest.mark.parametrize(
    ("cell", "number"),
    [
        ("9007199254740993", 9007199254740993),
        ("9007199254740993.0", 9007199254740993),
        ("1.234,56", 1234.56),
        ("1,234.56", 1234.56),
        ("7,5", 7.5),
        ("0,125", 0.125),
        ("1234.567", 1234.567),
        ("1.234.567", 1234567),
        ("1\u202f234,567", 1234.567),
        ("1’234.50", 1234.5),
        ("12,34,567.5", 1234567.5),
        ("−5", -5),
        ("5.5-", -5.5),
        ("(1,200.50)", -1200.5),
        (" +.5\u00a0", 0.5),
        ("12.0", 12.0),
        ("1.234E-2", 0.01234),
        ("1e300", 1e300),
        ("١٢٣", 123),
        ("thirty", 30),
        ("Twenty-One", 21),
        ("zero", 0),
        ("minus two hundred and five", -205),
        ("one million two hundred thousand six", 1200006),
        (7, 7),
        (1.234, 1.234),
    ],
)
def test_unambiguous_number_is_read_whatever_the_mark(cell, number, mark):
    assert typed(read_number(cell, mark)) == typed(number)


def test_mark_settles_one_separator_before_three_digits():
    assert [read_number(cell, ".") for cell in ("1.234", "1,234")] == [1.234, 1234]
    assert [read_number(cell, ",") for cell in ("1.234", "1,234")] == [1234, 1.234]


@pytest.mark.parametrize(
    "cell",
    [
        *(None, True, float("nan"), float("inf"), "", "-", "NaN", "-inf", "1e999", "1e-999", "9" * 5000),
        *("$5", "5%", "12 oz", "1_000", "0x1F", "²", "½", "1,23,4", "1.2.3", "12 34", "1,234 567.8"),
        *("--5", "(-5)", "-5-", "(5", "3-4", "5.-", "one two", "twenty ten", "one thousand thousand"),
    ],
    ids=lambda cell: repr(cell)[:24],
)
def test_what_is_not_plainly_a_number_is_refused(cell):
    assert read_number(cell, ".") is None
    assert read_integer(cell, ".") is None


@pytest.mark.parametrize(
    ("cells", "mark"),
    [
        (["1.234", "7,5"], ","),
        (["1,234", "7.5"], "."),
        (["1.234", "1.234.567"], ","),
        (["1.234 €", "9,99 €"], ","),
        (["12,5%"], ","),
        (["1,5", "2,5", "3.5"], ","),
    ],
)
def test_column_evidence_overrules_the_default_mark(cells, mark):
    assert decimal_mark(cells, ".") == decimal_mark(cells, ",") == mark


@pytest.mark.parametrize("cells", [[], ["1.234", "1,234", 1.5, None], ["1,5", "1.5"], ["v1.5", "4.3.2021"]])
def test_default_mark_stands_without_evidence(cells):
    assert [decimal_mark(cells, default) for default in ".,"] == [".", ","]


@pytest.mark.parametrize(
    ("cell", "number"),
    [
        ("12.0", 12),
        (12.0, 12),
        ("1e3", 1000),
        (1e23, 10**23),
        ("-123456789012345678901234567890123.00", -123456789012345678901234567890123),
        ("12.5", None),
        (12.5, None),
        ("9007199254740993.5", None),
        ("1.00000000000000000001", None),
    ],
)
def test_integer_is_read_only_when_nothing_is_lost(cell, number):
    assert typed(read_integer(cell, ".")) == typed(number)


@pytest.mark.parametrize(
    ("cell", "amount"),
    [
        *[(cell, -7.25) for cell in ("($7.25)", "$(7.25)", "(7.25) USD", "(7,25 €)", "7.25- EUR")],
        *[(cell, -5) for cell in ("-$5", "$-5", "-US$ 5", "USD -5")],
        *[(cell, 5) for cell in ("USD5", "5 usd", "$5 CAD", "R$5", "5 zł", "Rs. 5", "CHF 5.-", "five", 5)],
        ("(1,200.50)", -1200.5),
        ("1.234,56\u00a0€", 1234.56),
        ("₹1,23,456", 123456),
        ("$.50", 0.5),
        *[(cell, None) for cell in ("$", "$5k", "50¢", "12 LBS", "2 cup", "$5-$9", "1$2", "$5€", "5%", True)],
    ],
)
def test_currency_is_read_from_either_side(cell, amount):
    assert typed(read_currency(cell, ".")) == typed(amount)


@pytest.mark.parametrize(
    ("cell", "points"),
    [
        *[(cell, 12.5) for cell in ("12.5%", "12,5 %", "%12.5", "12.5 percent", "12.5", 12.5)],
        ("0.125", 0.125),
        ("(3%)", -3),
        *[(cell, None) for cell in ("%", "5%%", "1%2", "5‰", "$5")],
    ],
)
def test_percentage_is_read_as_points(cell, points):
    assert read_percentage(cell, ".") == points


@pytest.mark.parametrize(
    ("cells", "truth"),
    [
        ([True, 1, 1.0, "TRUE", " Yes ", "y", "1", "oui"], True),
        ([False, 0, 0.0, "false", "N", "off", "0", "nein"], False),
        ([None, "", 2, -1, 0.5, "maybe", "NA"], None),
    ],
)
def test_boolean_is_read_from_its_usual_spellings(cells, truth):
    assert all(read_boolean(cell) is truth for cell in cells)


@pytest.mark.parametrize(
    ("number", "decimals", "rounded"),
    [
        (2.675, 2, 2.68),
        (-1.005, 2, -1.01),
        (2.5, 0, 3),
        (-0.5, 0, -1),
        (0.49999999999999994, 0, 0),
        (Fraction(3, 2), 0, 2),
        (Fraction(2, 3), 3, 0.667),
        (9007199254740993, 2, 9007199254740993),
        (1e300, 12, 1e300),
    ],
)
def test_halves_round_away_from_zero_as_written(number, decimals, rounded):
    assert typed(round_half_away(number, decimals)) == typed(rounded)
