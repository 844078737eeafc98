"""An episode on a user's table, played by an agent or by a recipe."""

import secrets
from collections.abc import Iterator, Mapping, Sequence

import msgspec
from msgspec.structs import replace

from arena.checks.formula import formula_of
from arena.cleaning.recipes import FORMAT, Recipe, Step, in_words, objection
from arena.cleaning.recording import steps_of
from arena.cleaning.results import Cleaned
from arena.client.loops import Agent
from arena.drops.deal import deal
from arena.drops.importing import task_from_dirty
from arena.drops.tasks.spec import MAX_ROWS, Sheet
from arena.episode import replies
from arena.episode.profiles import NATIVE
from arena.episode.state import Episode, Identity, begin
from arena.episode.step import step
from arena.table.files import Grid
from arena.table.files.grid import listed, quoted
from arena.wire.brief import ColumnRule, Locale
from arena.wire.errors import ArenaError
from arena.wire.records import digest

_DEFAULT_LOCALE = Locale()
# An agent that is short of steps falls back on single cells, which no recipe can use again.
_MORE_STEPS = 2


def clean_with_agent(
    grid: Grid,
    agent: Agent,
    rules: Sequence[ColumnRule] = (),
    locale: Locale = _DEFAULT_LOCALE,
    max_steps: int | None = None,
) -> Cleaned:
    """The brief has no rule but `rules`: a guessed one would have the agent break cells that are right."""
    notes = list(_column_notes(grid, rules, "the rules")) if rules else []
    episode = _begin(grid, rules, locale, max_steps)
    identity = Identity(secrets.token_hex(8), secrets.token_urlsafe(24))
    act = agent() if isinstance(agent, type) else agent
    reply = replies.opening_reply(episode, identity)
    done: list[list[Step]] = []
    while not episode.done:
        action = act(msgspec.json.decode(msgspec.json.encode(reply.observation)))
        if not isinstance(action, Mapping):
            raise ArenaError(f'An action is a dict such as {{"op": "submit"}}, not {type(action).__name__}.')
        before, (episode, outcome) = episode, step(episode, {**action, "step": episode.step_count + 1})
        assert outcome.entry is not None
        if outcome.entry.undo:
            done.pop()
        elif episode.position is not before.position:
            done.append(steps_of(before, outcome.entry))
        reply = replies.step_reply(episode, identity, outcome)
    if episode.step_count == episode.drop.max_steps:
        notes.append(f"The agent used all of its {episode.step_count} steps. --max-steps gives it more.")
    recipe = Recipe(
        format=FORMAT,
        made_on=_digest(grid),
        locale=locale,
        columns=episode.drop.brief.tables[0].columns,
        steps=tuple(each for steps in done for each in steps),
    )
    return Cleaned.of(grid, episode.table, recipe, notes)


def clean_by_recipe(grid: Grid, recipe: Recipe) -> Cleaned:
    """Run each step that is sound on this table. The notes name the others, and say why."""
    notes = list(_column_notes(grid, recipe.columns, "the recipe"))
    missing = [rule.name for rule in recipe.columns if rule.name not in grid.columns]
    same_table = recipe.made_on == _digest(grid)
    episode = _begin(grid, recipe.columns, recipe.locale, len(recipe.steps) + 1)
    for number, each in enumerate(recipe.steps, 1):
        reason = objection(each, missing, same_table=same_table)
        if reason is None:
            episode, outcome = step(episode, msgspec.to_builtins(each))
            reason = None if outcome.result.ok else outcome.result.message.removesuffix(".")
            if unreadable := outcome.result.unreadable:
                notes.append(f"Step {number} ({in_words(each)}) could not read {unreadable} of the cells.")
        if reason is not None:
            notes.append(f"Refused step {number} ({in_words(each)}): {reason}.")
    return Cleaned.of(grid, episode.table, recipe, notes)


def _begin(grid: Grid, rules: Sequence[ColumnRule], locale: Locale, max_steps: int | None) -> Episode:
    if not 1 <= len(grid.rows) <= MAX_ROWS:
        raise ArenaError(
            f"A table to clean has from 1 to {MAX_ROWS:,} rows, and this has {len(grid.rows):,}."
        )
    given = {rule.name: _within(rule, grid.columns) for rule in rules}
    own = [given.get(name, ColumnRule(name=name)) for name in grid.columns]
    task = task_from_dirty("table", Sheet(grid.columns, [list(row) for row in grid.rows]), own)
    task = replace(task, locale=locale, max_steps=max_steps or _MORE_STEPS * task.max_steps)
    return begin(deal(task, 0), NATIVE, "checks")


def _within(rule: ColumnRule, columns: Sequence[str]) -> ColumnRule:
    """The rule, less what it says of other tables and of columns that are not here."""
    formula = formula_of(rule)
    return replace(
        rule,
        references=None,
        determined_by=rule.determined_by if set(rule.determined_by) <= set(columns) else (),
        not_before=rule.not_before if rule.not_before in columns else None,
        formula=rule.formula if formula and set(formula.inputs) <= set(columns) else None,
    )


def _column_notes(grid: Grid, rules: Sequence[ColumnRule], source: str) -> Iterator[str]:
    names = [rule.name for rule in rules]
    missing = [quoted(name) for name in names if name not in grid.columns]
    if len(missing) == len(names):
        raise ArenaError(f"This file has none of the columns of {source}: {listed(missing)}.")
    if missing:
        yield f"Columns of {source} that this file lacks: {listed(missing)}."
    if added := [quoted(name) for name in grid.columns if name not in names]:
        yield f"Columns of this file that are not in {source}: {listed(added)}."


def _digest(grid: Grid) -> str:
    return digest([grid.columns, grid.rows])
