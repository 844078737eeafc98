from datetime import date

import pytest

from arena.table.values.date_column import DateColumn
from arena.table.values.dates import is_iso_date, read_date


def read(cell, day_first=False, latest=None, serials=True):
    return read_date(cell, day_first=day_first, latest=latest, serials=serials)


@pytest.mark.parametrize("day_first", [True, False])
@pytest.mark.parametrize(
    "cell",
    [
        *("2021-03-04", " 2021/3/4\u00a0", "2021.03.04", "2021. 3. 4.", "20210304", 20210304, "2021年3月4日"),
        *("March 4, 2021", "MAR. 4TH 2021", "4-Mar-21", "04MAR2021", "Mar/04/2021", "2021-Mar-04"),
        *("Thursday, the 4th of March 2021", "Mar 4, '21", "2021-03-04 (Thu)"),
        *("Do., 4. März 2021", "jeudi 4 mars 2021", "jueves, 4 de marzo de 2021"),
        *("2021-03-04T23:59:59.123-08:00", "2021-03-04 00:00:00 UTC", "20210304T101500Z"),
        *("Thu, 04 Mar 2021 23:15:00 +0000", "Thu Mar  4 23:15:00 PST 2021", "March 4, 2021 at 5 p.m."),
    ],
)
def test_date_that_states_its_order_is_never_swapped(cell, day_first):
    assert read(cell, day_first) == "2021-03-04"


@pytest.mark.parametrize("cell", ["04/03/2021", "4.3.2021", "4. 3. 2021", "04-03-21", "4/3/2021 5:07 PM"])
def test_day_first_settles_an_ambiguous_date(cell):
    assert (read(cell, day_first=True), read(cell, day_first=False)) == ("2021-03-04", "2021-04-03")


def test_date_valid_only_in_the_other_order_is_read_in_that_order():
    assert read("27/03/2021", day_first=False) == read("03/27/2021", day_first=True) == "2021-03-27"


@pytest.mark.parametrize(
    ("cell", "latest", "expected"),
    [
        ("03-12-24", None, "2024-03-12"),
        ("05/17/58", date(2026, 1, 1), "1958-05-17"),
        ("01/01/26", date(2026, 1, 1), "2026-01-01"),
        ("01/02/26", date(2026, 1, 1), "1926-01-02"),
        ("12/31/68", None, "2068-12-31"),
        ("1er août 69", None, "1969-08-01"),
        ("05/17/2058", date(2026, 1, 1), "2058-05-17"),
    ],
)
def test_two_digit_year_takes_the_latest_century_allowed(cell, latest, expected):
    assert read(cell, latest=latest) == expected


@pytest.mark.parametrize("cell", ["45000", 45000, 45000.75, "45000.0"])
def test_serial_is_a_date_only_when_allowed(cell):
    assert read(cell, serials=True) == "2023-03-15"
    assert read(cell, serials=False) is None


@pytest.mark.parametrize(
    "cell",
    [
        *(None, True, "", "today", "2021", 7, -45000, "99999", "02139", "10:15", "Thursday"),
        *("14-15 March", "March 14-15", "14-15 March 2021", "14 15 March", "2021-03-04 - 2021-03-05"),
        *("March 2021", "4 March", "March 4 10:15", "2021-03", "03/04", "1 2 30", "4/3-2021", "4/3/202"),
        *("2021-27-03", "20212703", "2021-02-29", "31/04/2021", "13/13/2021", "0000-00-00"),
        *("2021-03-04 25:61", "2021-03-04 or later"),
    ],
)
def test_incomplete_or_impossible_date_is_refused(cell):
    assert read(cell) is None


@pytest.mark.parametrize(
    ("cells", "day_first"),
    [
        (["04/03/2021", "27/03/2021"], True),
        (["04/03/2021", "03/27/21 10:15"], False),
        (["27/03/2021", "03/29/2021", *(f"28/{month}/2021" for month in range(1, 11))], True),
        (["04/03/2021", "2021-03-27", "27 March 2021", "31/02/2021", 45000, None], None),
    ],
)
def test_column_order_follows_its_unambiguous_values(cells, day_first):
    for usual in (True, False):
        found = DateColumn(cells, usual_day_first=usual).read("04/03/2021", serials=False)
        assert found == {True: "2021-03-04", False: "2021-04-03"}[usual if day_first is None else day_first]


def test_iso_date_is_a_real_day_in_exactly_one_spelling():
    assert is_iso_date("2020-02-29")
    others = ["2021-02-29", "2021-3-4", "20210304", "2021-W09-4", "2021-03-04\n", "２０２１-03-04", 1, None]
    assert [cell for cell in others if is_iso_date(cell)] == []
