"""Playing any agent on a table, and recording steps that mean the same and name a row only if they must."""

import re
import secrets
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping

import msgspec
from msgspec import Struct
from msgspec.structs import replace
from rapidfuzz.distance import OSA

from arena.cleaning.recipes import Confidence, Operation, Step
from arena.client.loops import Agent
from arena.episode import replies
from arena.episode.dialects import translate
from arena.episode.state import Episode, Identity
from arena.episode.step import step
from arena.table.operations import Target, edit
from arena.table.table import Table
from arena.table.values.mojibake import repair_encoding
from arena.table.values.text import trim
from arena.wire import operations as op
from arena.wire.cells import Cell
from arena.wire.effects import CellsSet, ValuesMapped
from arena.wire.errors import ArenaError
from arena.wire.records import Entry

# Is told how many parts of the work are done, of how many, and what comes next.
Progress = Callable[[int, int, str], None]

_LETTERS_A_SLIP = 4
# Fewer values than this may agree with an operation by chance.
_LEAST_FOR_A_RULE = 3
_METHODS: tuple[op.Method, ...] = ("trim", "repair_encoding", "lowercase", "uppercase")


class Recording(Struct):
    """The steps that an agent took, the actions that were refused, and what else its user should know."""

    steps: list[Step]
    refusals: list[str]
    notes: list[str]


class _Explanation(Struct):
    """What an action may say of itself in its `metadata`."""

    reason: str = ""
    evidence: str = ""
    confidence: Confidence | None = None


def record(episode: Episode, agent: Agent, progress: Progress) -> Recording:
    """Play the episode to its end. Raises `ArenaError` if the agent returns what is not an action."""
    identity = Identity(secrets.token_hex(8), secrets.token_urlsafe(24))
    act = agent() if isinstance(agent, type) else agent
    reply = replies.opening_reply(episode, identity)
    done: list[list[Step]] = []
    refusals: list[str] = []
    while not episode.done:
        progress(episode.step_count, episode.drop.max_steps, "the agent's next step")
        action = act(msgspec.json.decode(msgspec.json.encode(reply.observation)))
        if not isinstance(action, Mapping):
            raise ArenaError(f'An action is a dict such as {{"op": "submit"}}, not {type(action).__name__}.')
        before, (episode, outcome) = episode, step(episode, {**action, "step": episode.step_count + 1})
        assert outcome.entry is not None
        if not outcome.result.ok:
            refusals.append(f"Refused the agent's step {episode.step_count}: {outcome.result.message}")
        elif outcome.entry.undo:
            done.pop()
        elif episode.position is not before.position:
            why = msgspec.structs.asdict(_explanation(action.get("metadata")))
            done.append([Step(do=operation, **why) for operation in _operations_of(before, outcome.entry)])
        reply = replies.step_reply(episode, identity, outcome)
    notes = []
    if episode.step_count == episode.drop.max_steps:
        notes.append(f"The agent used all of its {episode.step_count} steps. --max-steps gives it more.")
    return Recording([each for steps in done for each in steps], refusals, notes)


def _explanation(metadata: object) -> _Explanation:
    """Metadata may be anything, so what does not have this shape explains nothing."""
    try:
        return msgspec.convert(metadata, _Explanation)
    except msgspec.ValidationError:
        return _Explanation()


def _operations_of(before: Episode, entry: Entry) -> list[Operation]:
    """The operations for an entry that changed the table or flagged a row."""
    operations = translate(entry.action, before)
    portable = [_portable(each, before.table) for each in operations if isinstance(each, Operation)]
    if not all(isinstance(each, op.SetCells | op.MapValues) for each in portable):
        return portable
    steps: list[Operation] = []
    table = before.table
    for effect in entry.effects:
        if isinstance(effect, CellsSet):
            steps += _by_value_where_true(effect, table)
        elif isinstance(effect, ValuesMapped):
            steps += _by_rule_where_true(effect, Target(table, before.drop.brief))
        else:
            steps.append(op.DropRows(rows=tuple(effect.rows)))
        table = table.apply(effect)
    return steps


def _portable(operation: Operation, table: Table) -> Operation:
    if isinstance(operation, op.DropMissing) and operation.columns is None:
        # A column that next month's file adds must not cost it rows.
        operation = replace(operation, columns=tuple(table.columns))
    return replace(operation, table=None)


def _by_rule_where_true(effect: ValuesMapped, target: Target) -> list[Operation]:
    """An operation reaches values that a list has never seen. It stands in if here it does just the same."""
    column, meant = effect.column, dict(effect.pairs)
    rules: list[op.Edit] = [op.Standardize(column=column, method=method) for method in _METHODS]
    dates = [op.ParseDate(column=column, day_first=first) for first in (False, True)]
    # If either order would do, this table does not say how the next one writes its dates.
    if len(fitting := [each for each in dates if _part_of(meant, each, target)]) == 1:
        rules += fitting
    for rule in rules:
        done = _part_of(meant, rule, target)
        rest = tuple(pair for pair in effect.pairs if pair[0] not in done)
        if done and set(done.values()).isdisjoint(old for old, _ in rest):
            return [rule, *([op.MapValues(column=column, mapping=rest)] if rest else [])]
    return [op.MapValues(column=column, mapping=tuple(effect.pairs))]


def _part_of(meant: dict[Cell, Cell], rule: op.Edit, target: Target) -> dict[Cell, Cell]:
    """The values that the rule rewrites, if they are enough and it rewrites each as meant."""
    effects = edit(target, rule).effects
    done = {old: new for each in effects if isinstance(each, ValuesMapped) for old, new in each.pairs}
    return done if len(done) >= _LEAST_FOR_A_RULE and done.items() <= meant.items() else {}


def _by_value_where_true(effect: CellsSet, table: Table) -> Iterator[Operation]:
    """A repair is one of a value if it respells every cell that holds the value, and all in one way."""
    column, everywhere = effect.column, table.columns[effect.column].cells()
    held = Counter(table.cells(column))
    became: dict[Cell, list[Cell]] = defaultdict(list)
    for row, new in zip(effect.rows, effect.values, strict=True):
        became[everywhere[row]].append(new)
    mapping = {
        old: new[0]
        for old, new in became.items()
        if isinstance(old, str) and new.count(new[0]) == held[old] and _respells(old, new[0], held)
    }
    if mapping:
        yield op.MapValues(column=column, mapping=mapping)
    cells = zip(effect.rows, effect.values, strict=True)
    if rest := tuple((row, column, new) for row, new in cells if everywhere[row] not in mapping):
        yield op.SetCells(cells=rest)


def _respells(old: str, new: Cell, held: Counter[Cell]) -> bool:
    """Another case, spacing or encoding; or a commoner value, but for slips among its letters.

    Any other new value came from the row's other cells, and the old one may be right in another row.
    """
    if not isinstance(new, str):
        return False
    one, other = trim(repair_encoding(old)).casefold(), trim(new).casefold()
    if one == other:
        return True
    if held[new] <= held[old] or re.findall(r"\d+", one) != re.findall(r"\d+", other):
        return False
    # `type a` and `type b` are a letter apart, and two values all the same.
    in_a_word = any(len(word) >= _LETTERS_A_SLIP for word in set(one.split()) - set(other.split()))
    return in_a_word and OSA.distance(one, other) <= len(other) // _LETTERS_A_SLIP
