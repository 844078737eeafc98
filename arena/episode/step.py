"""The one step function. Sockets, HTTP, in-process play and replays all go through it."""

from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from arena.episode.actions import as_json, is_action_of, refused_entry
from arena.episode.dialects import is_sql, translate
from arena.episode.dialects.command_syntax import help_on
from arena.episode.edits import change_of, flagging, report, report_rows
from arena.episode.state import Episode, Position
from arena.table import sql, views
from arena.table.operations import Target, aim
from arena.table.operations.sql_changes import change_from
from arena.table.table import Tables, apply
from arena.wire import operations as op
from arena.wire.errors import ArenaError, BadAction, quoted, unknown
from arena.wire.observation import Action, Result
from arena.wire.records import Entry

SqlOutput = sql.Selected | sql.Updated | sql.Deleted
RunSql = Callable[[Tables, str, str | None], SqlOutput]


class Outcome(Struct, frozen=True):
    """`entry` is for the log, and None if the step was a repeat. `result` includes what was read."""

    entry: Entry | None
    result: Result
    reward: float
    done: bool


def step(episode: Episode, action: Action, run_sql: RunSql = sql.run) -> tuple[Episode, Outcome]:
    """Apply one action. A refused one uses a step and changes no table; a repeat applies nothing.

    `run_sql` stands in for `sql.run`, for a caller that runs statements elsewhere.
    Raises `ArenaError` if the episode is over, the action is not JSON, or its step number is out of turn.
    """
    action = as_json(action)
    # These two may ride along with an action in any dialect, and are no part of it.
    number, _ = action.pop("step", None), action.pop("metadata", None)
    if _is_repeat(episode, action, number):
        return episode, last_outcome(episode, run_sql)
    try:
        entry, result = _perform(episode, action, run_sql)
    except BadAction as refusal:
        result = Result(False, refusal.message)
        entry = refused_entry(action, result)
    return conclude(episode, entry, result)


def conclude(episode: Episode, entry: Entry, result: Result) -> tuple[Episode, Outcome]:
    """Apply a new entry, and fill in its reward and whether it ends the episode."""
    after = replay(episode, entry)
    done = entry.done or after.step_count >= episode.drop.max_steps or episode.profile.is_finished(after)
    after = replace(after, done=done)
    reward = episode.profile.reward(episode, after, result)
    entry = replace(entry, reward=reward.total, reward_parts=reward.parts, done=done)
    return replace(after, last=entry), Outcome(entry, result, entry.reward, done)


def may_be_slow(action: object) -> bool:
    """Whether a step can take seconds on however small a table, and so must stay off an event loop."""
    return isinstance(action, dict) and is_sql(action)


def replay(episode: Episode, entry: Entry) -> Episode:
    """Apply a logged step by its effects alone, so that a corrected parser never rewrites history."""
    position = episode.position
    if entry.undo:
        position = position.earlier or position
    if entry.effects or entry.flag:
        position = Position(position.drop, apply(position.tables, entry.effects), position, entry.flag)
    return replace(
        episode,
        position=position,
        step_count=episode.step_count + 1,
        cell_edits=episode.cell_edits + entry.cell_edits,
        edits=episode.edits + entry.edits,
        selected=entry.select or episode.selected,
        done=entry.done,
        last=entry,
    )


def last_outcome(episode: Episode, run_sql: RunSql = sql.run) -> Outcome:
    """The outcome of the last step once more. The log leaves out what was read, so it is read again."""
    entry = episode.last
    assert entry is not None
    was_reading = entry.result.ok and entry.result.changed is None and not entry.undo
    result = _perform(episode, entry.action, run_sql)[1] if was_reading else entry.result
    return Outcome(None, result, entry.reward, entry.done)


def _is_repeat(episode: Episode, action: Action, number: object) -> bool:
    if number is not None and type(number) is not int:
        raise ArenaError(f"`step` is the number that this step will have, from 1, not {quoted(number)}.")
    if number == episode.step_count and episode.last is not None:
        if is_action_of(episode.last, action):
            return True
        raise ArenaError(f"Step {number} was taken with another action.", "STEP_CONFLICT")
    in_turn = number is None or number == episode.step_count + 1
    if episode.done and in_turn:
        raise ArenaError("This episode is over. Reset to start another.", "EPISODE_OVER")
    if episode.done:
        raise ArenaError(
            f"The episode ended at step {episode.step_count}, not {quoted(number)}.", "STEP_CONFLICT"
        )
    if not in_turn:
        raise ArenaError(
            f"The next step is number {episode.step_count + 1}, not {quoted(number)}.", "STEP_CONFLICT"
        )
    return False


def _perform(episode: Episode, action: Action, run_sql: RunSql) -> tuple[Entry, Result]:
    """The entry for an action, but for its reward, and its whole result."""
    operations = translate(action, episode)
    cell_edits = episode.limits.charge(operations, episode.cell_edits)
    if len(operations) == 1 and isinstance(operations[0], op.Sql):
        output = run_sql(episode.position.tables, operations[0].query, episode.limits.why_sql_only_reads)
        entry, result = _sql_step(episode, action, output)
    elif len(operations) == 1 and not isinstance(operations[0], (op.Edit, op.ApplyFormula)):
        entry, result = _perform_other(episode, action, operations[0])
    else:
        change = change_of(episode, operations)
        result = report(change)
        entry = Entry(action=action, effects=change.effects, cell_edits=cell_edits, result=result, reward=0.0)
    if episode.limits.max_edits is not None:
        names = [str(operation.__struct_config__.tag) for operation in operations]
        entry = replace(entry, edits=episode.limits.charge_edits(names, result, episode.edits))
    return entry, result


def _perform_other(episode: Episode, action: Action, operation: op.Operation) -> tuple[Entry, Result]:
    position = episode.position
    match operation:
        case op.Submit():
            result = Result(True, "Submitted.")
            return Entry(action=action, result=result, reward=0.0, done=True), result
        case op.Undo():
            if position.earlier is None:
                raise BadAction("There is nothing to undo: the tables are as they were dealt.")
            result = Result(True, "Took back the last change.")
            return Entry(action=action, result=result, reward=0.0, undo=True), result
        case op.SelectTable(name=name):
            if name not in position.tables:
                raise BadAction(unknown("table", name, position.tables))
            result = Result(True, f"Selected {name}.")
            return Entry(action=action, result=result, reward=0.0, select=name), result
        case op.FlagRow():
            flag, change = flagging(episode, operation)
            result = report(change, flag)
            return Entry(action=action, effects=change.effects, flag=flag, result=result, reward=0.0), result
        case op.Help(topic=topic):
            result = Result(True, help_on(topic))
            return Entry(action=action, result=Result(True, "Gave help."), reward=0.0), result
    assert isinstance(operation, op.View | op.Describe)
    result = _read(position, operation, episode.selected)
    return Entry(action=action, result=Result(True, result.message), reward=0.0), result


def _sql_step(episode: Episode, action: Action, output: SqlOutput) -> tuple[Entry, Result]:
    if isinstance(output, sql.Selected):
        result = report_rows(output)
        return Entry(action=action, result=Result(True, result.message), reward=0.0), result
    change = change_from(Target(episode.position.tables[output.table], episode.drop.brief), output)
    result = report(change)
    return Entry(action=action, effects=change.effects, result=result, reward=0.0), result


def _read(position: Position, operation: op.Reading, selected: str | None) -> Result:
    if isinstance(operation, op.Describe):
        return views.describe(aim(position.tables, position.drop.brief, operation, selected).table, operation)
    if operation.failing is None:
        table = aim(position.tables, position.drop.brief, operation, selected).table
        return views.view(table, table.rows, operation)
    checks = {check.id: check for check in position.drop.checklist.checks}
    if operation.failing not in checks:
        raise BadAction(unknown("check", operation.failing, checks))
    check = checks[operation.failing]
    table = aim(position.tables, position.drop.brief, replace(operation, table=check.table)).table
    return views.view(table, check.failing(position.tables), operation)
