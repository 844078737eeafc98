"""The checks and the grade of `test_properties`' drops, row by row from docs/scoring.md, with no caches."""

import re
from decimal import ROUND_HALF_UP, Context, Decimal


def is_number(cell):
    return type(cell) in (int, float)


def equal(one, other):
    return one == other and (type(one) is bool) == (type(other) is bool)


def failing_counts(rows):
    """For rows as dicts, how many fail each check."""

    def count(column, breaks):
        return sum(row[column] is not None and bool(breaks(row[column])) for row in rows)

    def disagrees(row):
        peers = [peer["b"] for peer in rows if equal(peer["k"], row["k"]) and peer["b"] is not None]
        return None not in (row["k"], row["b"]) and not all(equal(peer, row["b"]) for peer in peers)

    def twins(row):
        return sum(all(equal(peer[column], row[column]) for column in row) for peer in rows)

    return {
        "t.k:type": count("k", lambda cell: type(cell) is not int),
        "t.a:required": sum(row["a"] in (None, "") for row in rows),
        "t.a:range": count("a", lambda cell: not (is_number(cell) and 0 <= cell <= 2)),
        "t.a:references": count("a", lambda cell: not any(equal(cell, row["k"]) for row in rows)),
        "t.b:pattern": count("b", lambda cell: not (type(cell) is str and re.fullmatch("[xy]+", cell))),
        "t.b:determined_by": sum(map(disagrees, rows)),
        "t.k:unique": count("k", lambda cell: sum(equal(cell, row["k"]) for row in rows) > 1),
        "t.*:unique": sum(twins(row) > 1 for row in rows),
    }


def same(column, one, other):
    """Column `a` is graded to one decimal."""
    if column == "a" and is_number(one) and is_number(other):
        one, other = (
            Decimal(repr(cell)).quantize(Decimal("0.1"), ROUND_HALF_UP, Context(400)) for cell in (one, other)
        )
    return equal(one, other)


def grade(dealt, now, truth, origin):
    """`dealt`, `now` and `truth` map row ids to rows."""

    def wrong(rows, row):
        return {column for column in truth[row] if not same(column, rows[row][column], truth[row][column])}

    def best(rows, real):
        copies = [row for row in rows if origin[row] == real]
        return min(copies, key=lambda row: len(wrong(rows, row)), default=None)

    def errors(rows):
        kept = [best(rows, real) for real in reals]
        cells = sum(len(truth[0]) if row is None else len(wrong(rows, row)) for row in kept)
        return cells + sum(row not in kept for row in rows)

    reals = set(origin) - {-1}
    counts = dict.fromkeys(("wrong", "changed", "repaired", "broken", "lost"), 0)
    for real in reals:
        before, after = best(dealt, real), best(now, real)
        counts["wrong"] += len(wrong(dealt, before))
        if after is None:
            counts["lost"] += 1
            continue
        edited = {name for name, cell in dealt[after].items() if not same(name, cell, now[after][name])}
        repaired = wrong(dealt, before) - wrong(now, after)
        # Another copy's right cells are no repair while that copy's own faults remain.
        traded = (wrong(dealt, after) & wrong(now, after)) - wrong(dealt, before)
        if traded:
            repaired &= edited
        counts["repaired"] += len(repaired)
        counts["changed"] += len(repaired | (edited & wrong(now, after)))
        counts["broken"] += len(edited - wrong(dealt, after))
    return {"dealt": errors(dealt), "now": errors(now), **counts}
