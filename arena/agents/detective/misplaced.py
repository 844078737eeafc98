"""Values that are in the wrong column: swapped with another, or run into the text beside them."""

import re
from itertools import combinations, permutations

import numpy as np

from arena.agents import guesses
from arena.agents.detective.evidence import RECURRING, Field, count, fields_of, kinds_of, set_cells
from arena.agents.rules.planner import Rehearsal
from arena.table.column import Indexes, Mask, encode
from arena.wire.brief import TableBrief
from arena.wire.cells import Cell, as_text

_COMMONER = 5
_LAST_WORD = re.compile(r"(.*[^\s,;])[\s,;]+(\S+)", re.DOTALL)


def swap_back(rehearsal: Rehearsal, table: TableBrief) -> None:
    """Exchange two cells if each is a stranger in its own column and at home in the other."""
    fields = fields_of(rehearsal, table)
    taken = np.zeros(len(rehearsal.tables[table.name]), np.bool_)
    cells: list[tuple[int, str, Cell]] = []
    held = {field.name: rehearsal.tables[table.name].cells(field.name) for field in fields}
    for one, other in combinations(fields, 2):
        forth, back = _belongs_in(other, one), _belongs_in(one, other)
        rows = (forth | one.blank) & (back | other.blank) & (forth | back) & ~taken
        # A stranger beside a gap may be chance, unless most strangers are beside one.
        if count(rows) < max(RECURRING, count(forth | back) / 2):
            rows &= forth & back
        taken |= rows
        for row in np.flatnonzero(rows).tolist():
            cells += [(row, one.name, held[other.name][row]), (row, other.name, held[one.name][row])]
    set_cells(rehearsal, table.name, cells)


def _belongs_in(home: Field, field: Field) -> Mask:
    """Rows whose value in `field` is far commoner in `home`. Numbers are at home anywhere."""
    belongs = np.zeros(len(field.values), np.bool_)
    for value in home.frequent.keys() & field.places.keys():
        place = field.places[value]
        is_commoner = home.frequent[value] >= _COMMONER * field.counts[place]
        belongs[place] = is_commoner and not guesses.is_time_or_number(as_text(value))
    return belongs[field.held]


def swap_back_by_kind(rehearsal: Rehearsal, table: TableBrief) -> None:
    """Exchange two columns in all rows of one kind, if its values are those of the other kinds, crossed."""
    fields = fields_of(rehearsal, table)
    for one, other in combinations(fields, 2):
        words = [one.words, other.words]
        if len(set(words[0]) & set(words[1])) < RECURRING:
            continue
        codes = encode(words[0] + words[1])[1]
        first, second = codes[one.held], codes[len(words[0]) + other.held]
        usable = one.known & other.known & (np.array(words[0], object)[one.held] != "")
        crossed = (rows for rows in kinds_of(fields) if _are_crossed(first, second, rows & usable, usable))
        if (rows := next(crossed, None)) is not None:
            cells = [
                (row, into.name, out_of.values[out_of.held[row]])
                for row in np.flatnonzero(rows).tolist()
                for into, out_of in ((one, other), (other, one))
            ]
            set_cells(rehearsal, table.name, cells)


def _are_crossed(first: Indexes, second: Indexes, rows: Mask, usable: Mask) -> bool:
    rest = usable & ~rows
    if not RECURRING <= count(rows) < count(rest):
        return False
    at_home = count(np.isin(first[rows], first[rest])) + count(np.isin(second[rows], second[rest]))
    crossed = count(np.isin(first[rows], second[rest])), count(np.isin(second[rows], first[rest]))
    return 2 * min(crossed) >= count(rows) and sum(crossed) >= _COMMONER * at_home


def split_off(rehearsal: Rehearsal, table: TableBrief) -> None:
    """Where a gap often goes with one of its column's values at the end of another cell, move that back."""
    for gapped, host in permutations(fields_of(rehearsal, table), 2):
        if count(gapped.blank) < RECURRING or not gapped.frequent:
            continue
        ends = {
            place: parts
            for place in np.unique(host.held[gapped.blank]).tolist()
            if (parts := _LAST_WORD.fullmatch(host.texts[place])) and parts[2] in gapped.places
        }
        rows = gapped.blank & np.isin(host.held, list(ends))
        if count(rows) >= RECURRING and _is_peculiar_to_gaps(rows, gapped, host):
            cells: list[tuple[int, str, Cell]] = []
            for row in np.flatnonzero(rows).tolist():
                kept, moved = ends[int(host.held[row])].groups()
                cells += [(row, host.name, kept), (row, gapped.name, moved)]
            set_cells(rehearsal, table.name, cells)


def _is_peculiar_to_gaps(rows: Mask, gapped: Field, host: Field) -> bool:
    """A name such as `Pale Ale` ends in its kind whether or not the kind is filled in."""
    ends = np.array([text.rpartition(" ")[2] in gapped.places and " " in text for text in host.texts])
    elsewhere = count(ends[host.held] & gapped.known) / max(1, count(gapped.known))
    return count(rows) / count(gapped.blank) >= _COMMONER * 2 * elsewhere
