import math
from datetime import date
from decimal import ROUND_HALF_UP, Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.table.values import contacts, dates, numbers
from arena.table.values.date_column import DateColumn
from arena.table.values.methods import METHODS
from arena.table.values.text import name_case, shape, trim
from arena.wire.cells import MAX_CELL_LENGTH

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)

FRAGMENTS = [
    *"0123456789 .,-+/:()$€%'’@<>eTZ²٣ßİıŉΣ\u00a0\u200b\u200d\u0307\ud800",
    *("2021", "000", "12", "31", "e999", "USD", "March", "one", " hundred", "mc", "iii", "Ã©", "a@b.co"),
]
texts = st.text() | st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join)
cells = st.none() | st.booleans() | st.integers() | st.floats() | texts


def assert_read_well_or_refused(cell, mark=".", latest=None):
    for reader in (numbers.read_number, numbers.read_integer, numbers.read_currency, numbers.read_percentage):
        number = reader(cell, mark)
        assert number is None or type(number) is int or (type(number) is float and math.isfinite(number))
    assert numbers.decimal_mark([cell], mark) in (".", ",")
    assert numbers.read_boolean(cell) in (None, True, False)
    column = DateColumn([cell, "0001-01-01", "1/2/03"], usual_day_first=True, latest=latest)
    day = column.read(cell, serials=True)
    assert day is None or dates.is_iso_date(day)
    day = dates.read_date(cell, day_first=mark == ",", latest=latest, serials=True)
    assert day is None or dates.is_iso_date(day)
    phone = contacts.read_phone(cell, "US")
    assert phone is None or contacts.is_phone(phone)
    if isinstance(cell, str):
        email = contacts.read_email(cell)
        assert email is None or contacts.is_email(email)
        assert all(isinstance(method(cell), str) for method in (*METHODS.values(), name_case, shape))


@seeded
@given(cells, st.sampled_from(".,"), st.none() | st.dates())
def test_any_cell_is_read_well_or_refused(cell, mark, latest):
    assert_read_well_or_refused(cell, mark, latest)


@pytest.mark.parametrize("fragment", ["9", "1,", "a.", "a'", "(", "<", " ", "\u200d", "Ã©", "one hundred "])
def test_longest_cell_is_read_well_or_refused(fragment):
    assert_read_well_or_refused((fragment * MAX_CELL_LENGTH)[:MAX_CELL_LENGTH])


def test_integer_too_long_to_print_is_read_well_or_refused():
    assert_read_well_or_refused(10**5000)


@seeded
@given(texts)
def test_trim_and_name_case_are_idempotent(text):
    assert trim(trim(text)) == trim(text)
    assert name_case(name_case(text)) == name_case(text)


@seeded
@given(texts)
def test_name_case_depends_only_on_the_folded_text(text):
    assert name_case(text) == name_case(text.casefold())


@seeded
@given(st.integers(-(10**14), 10**14))
def test_formatted_amount_is_read_back(cents):
    written = f"{Decimal(cents) / 100:,.2f}"
    assert numbers.read_currency(f"${written}", ",") == cents / 100
    assert numbers.read_currency(written.translate(str.maketrans(".,", ",.")) + " €", ".") == cents / 100


@seeded
@given(
    st.dates(date(1927, 1, 1), date(2026, 1, 1)),
    st.sampled_from(["%d/%m/%Y", "%d.%m.%y", "%Y%m%d", "%A, %B %d, %Y", "%d-%b-%y", "%c", "%Y/%m/%d %H:%M"]),
)
def test_formatted_date_is_read_back(day, layout):
    read = dates.read_date(day.strftime(layout), day_first=True, latest=date(2026, 1, 1), serials=False)
    assert read == day.isoformat()


@seeded
@given(st.decimals(-(10**6), 10**6, places=4), st.integers(0, 4))
def test_rounding_agrees_with_decimal_arithmetic(number, decimals):
    expected = number.quantize(Decimal(10) ** -decimals, ROUND_HALF_UP)
    assert numbers.round_half_away(float(number), decimals) == float(expected)
