import re

import pytest

from arena.table.sql import evaluate
from arena.table.sql.budget import Budget
from arena.table.sql.functions import AGGREGATES, scalar_functions
from arena.wire.errors import BadAction
from tests.builders import game_of, typed


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("edit_distance('kitten', 'sitting')", 3),
        ("edit_distance(1234, '1243')", 2),
        ("edit_distance(NULL, 'a')", None),
        ("round(similarity('MARTHA', 'MARHTA'), 3)", 0.961),
        (r"'ab12' REGEXP '\d+$'", 1),
        (r"'ab' REGEXP '\d'", 0),
        ("'ab' REGEXP ''", 1),
        (r"regexp_extract('AB-12', '(\w+)-(\d+)', 2)", "12"),
        ("regexp_extract('a', 'b')", None),
        (r"regexp_replace('Doe, Jo', '(.+), (.+)', '\2 é \1')", "Jo é Doe"),
        ("standardize('o''neill', 'name')", "O'Neill"),
        ("standardize('JosÃ©', 'repair_encoding')", "José"),
        ("shape('AB-1234')", "AA-9999"),
        ("unaccent('Černý 한 e' || char(769))", "Cerny 한 e"),
        ("translate('12345', '143', 'ax')", "a2x5"),
        ("reverse('abc')", "cba"),
        ("split_part('a,b,c', ',', 2)", "b"),
        ("split_part('a,b,c', ',', -1)", "c"),
        ("split_part('a,b,c', ',', 4)", ""),
        ("round_half_away(2.675, 2)", 2.68),
        ("round_half_away(-0.5)", -1),
        ("round_half_away('2.5')", None),
        ("parse_number('($1,234.50)')", -1234.5),
        ("parse_number('1.234', ',')", 1234),
        ("parse_number(1.234, ',')", 1.234),
        ("parse_number('12.5%')", 12.5),
        ("parse_number('many')", None),
        ("parse_email('Jo <JO@Example.com>')", "jo@example.com"),
        ("parse_phone('(212) 555-0123', 'US')", "+12125550123"),
        ("parse_date('04/03/2021')", "2021-04-03"),
        ("parse_date('04/03/2021', TRUE)", "2021-03-04"),
        ("parse_date('05/17/58', FALSE, '2020-01-01')", "1958-05-17"),
        ("parse_date(45000)", "2023-03-15"),
        ("parse_date('today')", None),
        ("add_days('2020-02-28', 2)", "2020-03-01"),
        ("add_days('9999-12-31', 1)", None),
        ("add_days('2020-02-30', 1)", None),
        ("add_days('2020-02-28', 1e308)", None),
        ("add_seconds('2020-12-31T23:30:00Z', 3600)", "2021-01-01T00:30:00Z"),
        ("add_seconds('2020-12-31 23:30', -60)", "2020-12-31 23:29"),
        ("add_months('2021-01-31', 1)", "2021-02-28"),
        ("add_months('2021-01-31', -13)", "2019-12-31"),
        ("add_months('2021-01-31', 1e300)", None),
        ("days_between('2020-02-01', '2020-03-01')", 29),
        ("days_between('2020-02-01T12:00', '2020-02-01')", -0.5),
        ("format_date('2021-03-04T15:06', '%e %b %y, %I:%M %u %%')", "4 Mar 21, 03:06 4 %"),
        ("date('2020-01-31', '+1 day')", "2020-02-01"),
        ("strftime('%d/%m', '2020-01-31')", "31/01"),
        ("printf('%05d%%', 42)", "00042%"),
        ("'50%' LIKE '__!%' ESCAPE '!'", 1),
        ("'Leeds' GLOB 'l*'", 0),
        ("instr('abc', 'c')", 3),
        ("replace('a-b', '-', '+')", "a+b"),
        ("ltrim('007', '0')", "7"),
    ],
)
def test_a_function_gives(expression, expected):
    assert typed(evaluate(expression, {"v": [0]})) == typed([expected])


def test_aggregates_skip_nulls_and_break_a_tie_by_the_smallest():
    cells = {"v": [None, None, None, "b", "b", "a", "a", 1, 10, 2, 3]}
    assert evaluate("(SELECT mode(v) FROM t)", cells)[0] == "a"
    assert evaluate("(SELECT median(v) FROM t)", cells)[0] == 2.5
    assert evaluate("(SELECT coalesce(mode(v), median(v)) FROM t)", {"v": [None]}) == [None]


def test_an_expression_sees_its_columns_windows_and_parameters():
    cells = {"a b": [1, None, 3], "k": [10, 20, 30]}
    assert evaluate('coalesce("a b", lag(k) OVER (ORDER BY _row)) * :n -- note', cells, {"n": 2}) == [
        2,
        20,
        6,
    ]


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("max(v)", "one value for each row"),
        ("v), (v", "one value for each row"),
        (":absent", "absent"),
        ("v REGEXP '(?=a)'", "not valid RE2"),
        ("regexp_extract(v, 'a', 1)", "no group 1"),
        ("standardize(v, 'tittle_case')", "Did you mean 'title_case'"),
        ("parse_date(v, 1, 'soon')", "YYYY-MM-DD"),
        ("parse_number(v, ';')", "decimal mark"),
        ("round_half_away(v, 1000000000)", "0 to 20"),
        ("format_date('2020-01-01', '%Z')", "'%Z'"),
        ("reverse(x'00')", "blob"),
        ("edit_distance(v)", "wrong number of arguments"),
    ],
)
def test_a_wrong_expression_is_told_why(expression, message):
    with pytest.raises(BadAction, match=re.escape(message)):
        evaluate(expression, {"v": [1, 2]})


def test_help_names_every_function():
    message = game_of({"a": [1]})("help", topic="sql").message
    for name in [*scalar_functions(Budget(0)), *AGGREGATES]:
        assert f"{name}(" in message or f" {name.upper()} " in message
