"""Making sure, before a value is destroyed, that other cells will still tell it."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from decimal import Decimal
from itertools import filterfalse

from arena.checks.formula import Formula, as_decimal, decimals_of, formula_of
from arena.drops.column_rules import Rule
from arena.drops.generate.columns import unambiguous
from arena.drops.generate.draft import Draft
from arena.drops.random_stream import Stream
from arena.table.column import by_values
from arena.table.memo import once
from arena.wire.cells import Cell, by_value


def is_derivable(column: str, rules: Mapping[str, Rule]) -> bool:
    """Whether other cells can tell a column's value once it is gone."""
    return bool(rules[column].derivation() or results_of(column, rules))


def results_of(column: str, rules: Mapping[str, Rule]) -> list[Rule]:
    """The columns whose formulas have this one as an input."""
    return [rule for rule in rules.values() if (formula := formula_of(rule)) and column in formula.inputs]


class Witnesses:
    """For one column that `is_derivable`."""

    def __init__(self, draft: Draft, column: str, stream: Stream) -> None:
        self._draft = draft
        self._rule = draft.rules[column]
        self._stream = stream
        derivation: tuple[str, tuple[str, ...]] = self._rule.derivation() or ("inverse", ())
        self._evidence, self._inputs = derivation

    def secure(self, real: int, *, misleading: bool) -> bool:
        """Pin the cells that tell a real row's value, if there are such. A false value must be outvoted."""
        draft = self._draft
        if not draft.is_free(self._rule.name, real) or real in self._without_inputs:
            return False
        match self._evidence:
            case "peers":
                return self._secure_peers(real, 2 if misleading else 1)
            case "inverse":
                return self._secure_inverse(real)
            case "copy_of":
                return by_value(draft.truth[self._inputs[0]][real]) in self._originals
        return True

    def _secure_peers(self, real: int, needed: int) -> bool:
        draft, name = self._draft, self._rule.name
        found: list[int] = []
        spare = self._peers[self._keys[real]]
        while spare and len(found) < needed:
            peer = spare.pop()
            if peer != real and draft.is_free(name, peer):
                found.append(peer)
        if len(found) < needed:
            return False
        for peer in found:
            draft.pin([name], peer)
        return True

    def _secure_inverse(self, real: int) -> bool:
        """Every formula that takes the value must hold, lest one of them tell another value."""
        draft, name = self._draft, self._rule.name
        formulas = [(rule.name, formula_of(rule)) for rule in results_of(name, draft.rules)]
        others = {each for result, f in formulas if f for each in (result, *f.inputs)} - {name}
        if any(real in draft.erased[each] for each in others):
            return False
        if not any(formula and self._tells(formula, result, real) for result, formula in formulas):
            return False
        draft.pin(others, real)
        return True

    def _tells(self, formula: Formula, result: str, real: int) -> bool:
        name, total = self._rule.name, self._draft.truth[result][real]
        row = {each: self._draft.truth[each][real] for each in formula.inputs}
        if name not in formula.linear or total is None or formula.value(list(row.values())) != total:
            return False
        # Rounding, or a factor of zero, can give a neighbouring value the same result.
        unit = Decimal(1).scaleb(-decimals_of(self._rule))
        nearby = [float(as_decimal(row[name]) + step) for step in (-unit, unit)]
        return all(formula.value(list((row | {name: value}).values())) != total for value in nearby)

    @once
    def _without_inputs(self) -> set[int]:
        """An input may be hidden, since it is worked out first, but not given up to a policy."""
        draft = self._draft
        lacking: set[int] = set()
        for name in self._inputs:
            if None in draft.truth[name]:
                lacking.update(real for real, cell in enumerate(draft.truth[name]) if cell is None)
            if draft.erased[name] and not is_derivable(name, draft.rules):
                lacking |= draft.erased[name]
        return lacking

    @once
    def _keys(self) -> Sequence[Hashable]:
        """For each real row, what it has in common with its peers."""
        keys = [by_values(self._draft.truth[name]) for name in self._inputs]
        return keys[0] if len(keys) == 1 else list(zip(*keys, strict=True))

    @once
    def _peers(self) -> dict[Hashable, list[int]]:
        groups: dict[Hashable, list[int]] = defaultdict(list)
        keys, lacking, kept = self._keys, self._without_inputs, self._draft.kept()
        for real in filterfalse(lacking.__contains__, self._stream.shuffled(kept)):
            groups[keys[real]].append(real)
        return groups

    @once
    def _originals(self) -> dict[Hashable, Cell]:
        copy, clean = self._rule.copy_of, self._draft.clean
        assert copy is not None
        return unambiguous(clean[f"{copy.table}.{copy.on}"], clean[f"{copy.table}.{copy.column}"])
