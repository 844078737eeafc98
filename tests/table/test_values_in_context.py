"""Values that only the rest of their column, or their own details, tell how to read."""

from datetime import date

import pytest

from arena.table.values.contacts import read_phone
from arena.table.values.date_column import DateColumn
from arena.table.values.dates import read_date
from arena.table.values.mojibake import column_repair
from arena.table.values.names import recase_name
from arena.table.values.text import name_case
from tests.builders import dealt, game_of

SEEDS = 10
JUNE = ["2023-06-14", "2023-06-15", "2023-06-17"]
BORN = ["1948-03-02", "1957-11-20", "1962-07-15"]
DOTTED = ["25.03.2021", "13.01.2021", "28.02.2021"]


def changed(cells, action, **locale):
    """The cells after the action, and the number that it could not read."""
    game = game_of({"v": cells}, locale=locale)
    result = game.send({"column": "v", **action}).result
    return game.cells("v"), result.unreadable


def dates(cells, **locale):
    return changed(cells, {"op": "parse_date"}, **locale)


def formatted(format, cells, **locale):
    return changed(cells, {"op": "standardize_format", "format": format}, **locale)


def standardized(method, cells):
    return changed(cells, {"op": "standardize", "method": method})[0]


@pytest.mark.parametrize("day_first", [True, False])
@pytest.mark.parametrize(
    ("others", "expected"),
    [
        (JUNE, {"23-06-16": "2023-06-16"}),
        (JUNE, {"23/06/22": "2023-06-22", "23.06.01 10:15": "2023-06-01"}),
        (JUNE, {"16-06-23": "2023-06-16", "06/16/23": "2023-06-16"}),
        (["14 June 2023", "2023/06/15"], {"23-06-16": "2023-06-16"}),
        (["2009-01-05", "2009-11-30"], {"09-03-25": "2009-03-25", "09-04-07": "2009-04-07"}),
        (["1998-01-05", "1999-11-30"], {"98-03-25": "1998-03-25"}),
        (BORN, {"55-04-27": "1955-04-27"}),
        ([], {"98-03-25": "1998-03-25", "99-12-01": "1999-12-01", "01-02-03": "2001-02-03"}),
        (BORN, {"27/04/55": "1955-04-27", "3-Feb-41": "1941-02-03", "May 5, '68": "1968-05-05"}),
        (["1931-01-01", "2004-05-06"], {"27/04/35": "1935-04-27", "27/04/03": "2003-04-27"}),
        (["1871-01-01", "1889-05-06"], {"27/04/80": "1880-04-27"}),
        (["2061-01-01", "2075-05-06"], {"27/04/70": "2070-04-27"}),
        (["2021-01-01"], {"27/04/85": "1985-04-27", "27/04/31": "2031-04-27"}),
        ([*(f"19{year}-01-01" for year in range(40, 70)), "9999-12-31"], {"27/04/55": "1955-04-27"}),
        (["13/05/72", "14/01/88"], {"27/04/55": "1955-04-27"}),
        ([*DOTTED, "03/25/2021"], {"03/04/2021": "2021-03-04", "03.04.2021": "2021-04-03"}),
        (["03/25/2021", "03/26/2021", "25-03-2021"], {"03-04-2021": "2021-04-03"}),
        (["25/03/2021", "03/25/2021"], {"04/04/2021": "2021-04-04"}),
    ],
)
def test_date_takes_its_order_and_century_from_its_column(others, expected, day_first):
    after, _ = dates([*others, *expected], day_first=day_first)
    assert after[len(others) :] == list(expected.values())


@pytest.mark.parametrize(
    ("others", "open_ones"),
    [
        (["25/03/2021", "26/03/2021", "03/25/2021"], ["03/04/2021"]),
        (["25.03.2021", "03/25/2021"], ["03-04-2021"]),
        (["2015-01-01", "2024-01-01"], ["23-06-16"]),
        (["14/06/2023", "15/06/2023"], ["23/06/16"]),
        ([], ["23-06-14", "23-06-15", "23-07-01"]),
        (["1999-01-01", "2005-01-01"], ["27/04/55"]),
    ],
)
def test_date_that_its_column_leaves_open_is_left_and_counted(others, open_ones):
    after, unreadable = dates([*others, *open_ones])
    assert (after[len(others) :], unreadable) == (open_ones, len(open_ones))


def test_the_order_and_bound_that_an_action_gives_win_over_the_column():
    action = {"op": "parse_date", "day_first": True, "latest": "2060-01-01"}
    after, _ = changed([*BORN, "03/25/1950", "03/04/55"], action)
    assert after[-1] == "2055-04-03"


@pytest.mark.parametrize("decimal", ".,")
@pytest.mark.parametrize(
    "amounts",
    [
        {"IDR 25.000": 25000, "IDR 140.000": 140000, "IDR 7.500": 7500},
        {"Rp25.000,-": 25000, "7.500": 7500},
        {"15.000 ₫": 15000, "-CLP 1.990": -1990, "JPY 1,500": 1500, "₩5,000": 5000, "(ISK 2.500)": -2500},
        {"¥1.500": 1500, "¥25.000": 25000, "CN¥12.50": 12.5},
        {"IDR 25.000": 25000, "USD 1.50": 1.5, "KWD 1.250": 1.25},
        {"IDR 25.000,50": 25000.5, "IDR 1.250.000": 1250000, "JPY 0.125": 0.125},
        {"\u202a-5 EUR\u202c": -5},
    ],
)
def test_three_digits_in_a_currency_without_cents_are_thousands(amounts, decimal):
    assert formatted("currency", list(amounts), decimal=decimal) == (list(amounts.values()), 0)


def test_a_currency_without_cents_says_nothing_of_the_others_in_its_column():
    assert formatted("currency", ["IDR 25.000", "USD 1,500"])[0] == [25000, 1500]


@pytest.mark.parametrize(
    ("cell", "region"),
    [
        *((cell, "US") for cell in ("0612345678", "1234567890", "(123) 456-7890", "212-055-0123")),
        *((cell, "US") for cell in ("911-555-0123", "9999999999", "0000000000", "0049305550")),
        ("0412 345 6789", "GB"),
        ("212 555 012", "ES"),
    ],
)
def test_impossible_phone_gets_no_country_code(cell, region):
    assert formatted("phone", [cell], region=region) == ([cell], 1)


@pytest.mark.parametrize(
    ("cell", "number"),
    [
        ("0049 30 5550123", "+49305550123"),
        ("(0044) (0)20 7946 0958", "+442079460958"),
        ("001 212 555 0123", "+12125550123"),
        ("011 49 30 5550123", "+49305550123"),
        ("\u202a+1 212 555 0123\u202c", "+12125550123"),
        ("\u2066(212) 555-0123\u2069", "+12125550123"),
        ("Tel. 212·555·0123", "+12125550123"),
        ("Phone: [212] 555 0123", "+12125550123"),
        ("'+12125550123", "+12125550123"),
    ],
)
def test_phone_in_an_ordinary_form_is_read(cell, number):
    assert formatted("phone", [cell]) == ([number], 0)


@pytest.mark.parametrize(
    "name",
    [
        *("Jörg Weiß", "Ian MacLeod", "DeShawn LaRue", "Leonardo DiCaprio", "JoAnn FitzGerald"),
        *("Ludwig van Beethoven", "Ursula von der Leyen", "Maria dos Santos", "de la Cruz"),
        *("Harun al-Rashid", "Jean d'Alembert", "De'Andre Hunter", "Ban Ki-moon", "Piet IJzerman"),
        *("TJ Miller", "Henry VI", "Louis XIV", "Ann Lee PhD", "Seán Ó hAodha"),
    ],
)
def test_name_casing_leaves_a_right_name_alone(name):
    assert standardized("name", [name]) == [name]


def test_name_casing_mends_what_is_wrong():
    names = {
        "jo roe": "Jo Roe",
        "jörg weiß": "Jörg Weiß",
        "JÖRG WEIß": "Jörg Weiß",
        "ian MacLeod": "Ian MacLeod",
        "John SMITH iii": "John Smith III",
        "jOHN O'neill": "John O'Neill",
        "Mary Mcdonald": "Mary McDonald",
        "Anna le": "Anna Le",
        "Sue Smith-jones": "Sue Smith-Jones",
    }
    assert standardized("name", list(names)) == list(names.values())


@pytest.mark.parametrize(
    ("cells", "spelling"),
    [
        (["Orléans", "Orle\u0301ans", "Orléans", "ORLÉANS"], "Orléans"),
        (["Orle\u0301ans", "Orle\u0301ans", "Orléans", "ORLE\u0301ANS", "ORLÉANS"], "Orléans"),
        (["Café Noir", "Café Noir", "cafe\u0301-noir"], "Café Noir"),
        (["서울", "\u1109\u1165\u110b\u116e\u11af"], "서울"),
    ],
)
def test_composed_and_decomposed_accents_are_one_category(cells, spelling):
    assert changed(cells, {"op": "normalize_category"})[0] == [spelling] * len(cells)


@pytest.mark.parametrize(
    ("right", "code_page"),
    [
        (["Malmö", "Tromsø", "Århus"], "cp1252"),
        (["KOVAČ"], "cp1252"),
        (["Ayşe"], "cp1252"),
        (["Århus", "Šibenik", "Île"], "cp1252"),
        (["José", "PERÙ", "UMEÅ"], "cp1252"),
        (["Рига", "Я"], "cp1252"),
        (["Malmö", "Århus", "Łódź"], "latin-1"),
        (["Besançon", "Évry", "Århus"], "mac_roman"),
    ],
)
def test_all_the_mojibake_of_a_column_is_repaired(right, code_page):
    assert standardized("repair_encoding", [name.encode().decode(code_page) for name in right]) == right


def test_right_text_beside_mojibake_is_left_alone():
    right = ["Zoë", "CAFÉ®", "VÝŠE", "ÚŽAS", "SÃO PAULO", "UMEÅ’S", "Fuß“", "Fani\ufffd Ri", "5 µm ±2°"]
    assert standardized("repair_encoding", ["MalmÃ¶", "Zoë Ã…berg", *right]) == ["Malmö", "Zoë Åberg", *right]


@pytest.mark.slow
@pytest.mark.parametrize(
    "task",
    [
        *("analyst_hard", "customer_contacts", "hr_reconciliation", "medium_001"),
        *("ranked_contacts", "ranked_ledger", "ranked_orders", "ranked_registry"),
    ],
)
def test_what_a_task_deals_is_read_as_its_brief_says(task):
    for seed in range(SEEDS):
        drop = dealt(f"{task}@1", seed)
        locale = drop.brief.locale
        for table in drop.record().tables:
            for column in table.columns:
                rule = drop.brief.table(table.name).rule(column.name)
                texts = {cell for cell in column.dirty if isinstance(cell, str)}
                repair = column_repair(texts)
                for truth in filter(lambda cell: isinstance(cell, str), set(column.truth)):
                    assert repair(truth) == truth
                    if (garbled := truth.encode().decode("cp1252", "replace")) in texts:
                        assert repair(garbled) == truth
                    if rule.case == "name":
                        assert recase_name(truth.upper()) == recase_name(truth) == name_case(truth)
                    if rule.format == "phone":
                        abroad = "011" if locale.region == "US" else "00"
                        assert read_phone(abroad + truth[1:], locale.region) == truth
                if rule.type == "date":
                    assert_dates_follow_the_locale(texts, locale.day_first, rule.max)


def assert_dates_follow_the_locale(texts, day_first, bound):
    latest = bound and date.fromisoformat(bound)
    column = DateColumn(texts, usual_day_first=day_first, latest=latest)
    for text in texts:
        expected = read_date(text, day_first=day_first, latest=latest, serials=True)
        assert column.read(text, serials=True) == expected, text
