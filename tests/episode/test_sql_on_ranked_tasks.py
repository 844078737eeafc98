"""Each ranked task, cleaned by SQL alone. The statements say what the brief says, and never name a row."""

import re
from graphlib import TopologicalSorter
from itertools import combinations
from string import Formatter

import pytest

from arena.drops.column_rules import Crossed, DayMonth, Scaled
from arena.drops.deal import deal_with_rules
from arena.drops.tasks.catalogue import Catalogue
from tests.builders import RANKED, Game


@pytest.mark.parametrize("task", RANKED)
@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 5))])
def test_sql_alone_takes_a_ranked_task_to_098(task, seed):
    dealing = deal_with_rules(Catalogue().get(task), seed, None)
    brief, game = dealing.drop.brief, Game(dealing.drop)
    for table in brief.tables:
        for query in statements(table, dealing.rules[table.name], brief.locale):
            result = game("sql", query=query)
            assert result.ok, f"{query}: {result.message}"
    game("submit")
    assert game.position.grade.score >= 0.98


def statements(table, rules, locale):
    name, key = table.name, table.unique[0][0]
    yield update(name, {rule.name: tidied(rule.name) for rule in rules})
    yield from strays_returned(name, rules)
    yield from habits_undone(name, rules, Crossed)
    yield update(name, {rule.name: read(rule, locale) for rule in rules})
    yield from habits_undone(name, rules, Scaled | DayMonth)
    if trusted := {rule.name: most_trusted(key, rule) for rule in rules if rule.trust}:
        values = ", ".join(f"{value} AS {column}" for column, value in trusted.items())
        best = f"(SELECT _row, {values} FROM {name}) AS best"
        yield update(name, {c: f"best.{c}" for c in trusted}) + f" FROM {best} WHERE best._row = {name}._row"
    yield f"DELETE FROM {name} WHERE _row NOT IN (SELECT min(_row) FROM {name} GROUP BY {key})"
    for rule in rules:
        if rule.not_before:
            yield swap(name, rule.name, rule.not_before, f"{rule.name} < {rule.not_before}")
    yield from inputs_worked_backwards(name, rules)
    by_name = {rule.name: rule for rule in rules}
    inputs = {rule.name: rule.derivation()[1] for rule in rules if rule.derivation()}
    for column in TopologicalSorter(inputs).static_order():
        if column in inputs:
            yield update(name, {column: f"coalesce({derived(name, by_name[column])}, {column})"})
    for rule in rules:
        if rule.if_invalid == "null":
            yield update(name, {rule.name: "NULL"}) + f" WHERE {out_of_range(rule)}"


def update(table, values):
    return f"UPDATE {table} SET " + ", ".join(f"{column} = {value}" for column, value in values.items())


def swap(table, one, other, condition):
    return update(table, {one: other, other: one}) + f" WHERE {condition}"


def literal(cell):
    return "'" + cell.replace("'", "''") + "'" if isinstance(cell, str) else repr(cell)


def tidied(column):
    text = f"standardize(standardize({column}, 'repair_encoding'), 'trim')"
    return f"iif(typeof({column}) = 'text', {text}, {column})"


def out_of_range(rule):
    return f"{rule.name} NOT BETWEEN {rule.min} AND {rule.max}"


def strays_returned(table, rules):
    formats = {"email": ".+@.+", "phone": r"\+\d+", "date": r"\d{4}-\d\d-\d\d"}
    patterns = {rule.name: rule.pattern or formats.get(rule.format or rule.type) for rule in rules}
    shaped = {column: literal(f"^(?:{pattern})$") for column, pattern in patterns.items() if pattern}
    for one, other in combinations(shaped, 2):
        if shaped[one] != shaped[other]:
            fit = f"{one} REGEXP {shaped[other]} AND {other} REGEXP {shaped[one]}"
            yield swap(table, one, other, f"{fit} AND typeof({one}) = 'text' AND typeof({other}) = 'text'")


def habits_undone(table, rules, kinds):
    for rule in rules:
        for habit in (habit for habit in rule.habits if isinstance(habit, kinds)):
            column, condition = rule.name, f"{habit.where[0]} = {literal(habit.where[1])}"
            if isinstance(habit, Crossed):
                yield swap(table, column, habit.other, condition)
                continue
            if isinstance(habit, Scaled):
                value = rounded(f"{column} * 1.0 / {habit.factor}", rule)
            else:
                value = f"coalesce(parse_date(format_date({column}, '%Y-%d-%m')), {column})"
            yield update(table, {column: value}) + f" WHERE {condition}"


def rounded(value, rule):
    return f"round_half_away(round({value}, 8), {rule.decimals or 0})"


def read(rule, locale):
    value = rule.name
    for mark in rule.null_marks:
        value = f"nullif({value}, {literal(mark)})"
    if rule.allowed:
        return nearest(value, {**{each: each for each in rule.allowed}, **(rule.aliases or {})})
    if rule.type == "date":
        return f"parse_date({value}, {locale.day_first}, {literal(rule.max or '2068-12-31')})"
    if rule.type in ("integer", "number"):
        return number(value, rule, literal(locale.decimal))
    if rule.format == "email":
        return f"coalesce(parse_email({value}), {value})"
    if rule.format == "phone":
        return f"parse_phone({value}, '{locale.region}')"
    if digits := re.fullmatch(r"\\d\{(\d)\}", rule.pattern or ""):
        return f"printf('%0{digits[1]}d', {value})"
    if rule.pattern:
        return f"iif(upper({value}) REGEXP {literal(rule.pattern)}, upper({value}), lower({value}))"
    return f"standardize({value}, '{rule.case}')" if rule.case else value


def nearest(value, meanings):
    spellings = ", ".join(f"({literal(old)}, {literal(new)})" for old, new in meanings.items())
    distance = f"edit_distance(standardize(column1, 'lowercase'), standardize({value}, 'lowercase'))"
    measured = f"SELECT column2, {distance} AS distance FROM (VALUES {spellings})"
    return f"(SELECT column2 FROM ({measured}) WHERE distance IS NOT NULL ORDER BY distance LIMIT 1)"


def number(value, rule, mark):
    bare = f"parse_number({value}, {mark})"
    if not rule.units:
        return bare
    worths = " ".join(f"WHEN {literal(unit)} THEN {worth}" for unit, worth in rule.units.items())
    measure = f"parse_number(split_part({value}, ' ', 1), {mark})"
    converted = f"{measure} * CASE regexp_extract({value}, ' (.+)', 1) {worths} END"
    return f"coalesce({rounded(converted, rule)}, {bare})"


def most_trusted(key, rule):
    order = f"{rule.trust.by} DESC"
    if rule.trust.order:
        order = f"instr({literal(','.join(rule.trust.order))}, {rule.trust.by})"
    return f"first_value({rule.name}) OVER (PARTITION BY {key} ORDER BY {rule.name} IS NULL, {order})"


def arithmetic(formula, **values):
    """SQLite divides integers without a remainder, so every column is made a real number."""
    return "(" + re.sub(r"[a-z_]+", lambda name: f"({values.get(name[0], name[0])} * 1.0)", formula) + ")"


def inputs_worked_backwards(table, rules):
    results = [rule for rule in rules if rule.formula]
    for rule in rules:
        if results and rule.min is not None and rule.name in results[-1].derivation()[1]:
            at_zero, at_one = (arithmetic(results[-1].formula, **{rule.name: each}) for each in (0, 1))
            value = rounded(f"({results[-1].name} - {at_zero}) / ({at_one} - {at_zero})", rule)
            yield update(table, {rule.name: value}) + f" WHERE {rule.name} IS NULL OR {out_of_range(rule)}"


def derived(table, rule):
    if copy := rule.copy_of:
        return f"(SELECT p.{copy.column} FROM {copy.table} p WHERE p.{copy.on} = {table}.{copy.key})"
    if rule.formula:
        return rounded(arithmetic(rule.formula), rule)
    if rule.composed:
        pieces = []
        for text, column, _, _ in Formatter().parse(rule.composed.text):
            pieces.append(literal(text))
            if column:
                pieces.append(slug(column) if rule.composed.slug else column)
        return " || ".join(pieces)
    (by,) = rule.determined_by
    return f"(SELECT mode(p.{rule.name}) FROM {table} p WHERE p.{by} = {table}.{by})"


def slug(column):
    return f"translate(unaccent(standardize({column}, 'lowercase')), 'øłđı ''', 'oldi')"
