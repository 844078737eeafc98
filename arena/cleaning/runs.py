"""Cleaning a table by a recipe, and making a recipe with an agent."""

from collections.abc import Sequence

from msgspec.structs import replace

from arena.agents.detective import Detective
from arena.agents.evidence import Memory
from arena.agents.rules import Rules
from arena.agents.rules.stages import scopes_of
from arena.agents.statistician import Statistician
from arena.cleaning.changes import Change
from arena.cleaning.recipes import FORMAT, Recipe, Rule, Step, in_words, objection
from arena.cleaning.recording import Progress, record
from arena.cleaning.results import Cleaned, digest_of
from arena.cleaning.workspace import Workspace, episode_on
from arena.client.loops import Agent
from arena.table.files import Grid
from arena.table.files.grid import listed, quoted
from arena.wire import operations as op
from arena.wire.brief import ColumnRule, Locale
from arena.wire.errors import ArenaError, BadAction

_DEFAULT_LOCALE = Locale()
_DUPLICATES = Step(do=op.RemoveDuplicates(), reason="The row repeats an earlier one", confidence=0.5)


def _silent(done: int, total: int, doing: str) -> None:
    pass


def clean_with_agent(
    grid: Grid,
    agent: Agent,
    rules: Sequence[ColumnRule] = (),
    locale: Locale = _DEFAULT_LOCALE,
    max_steps: int | None = None,
    progress: Progress = _silent,
) -> Cleaned:
    """Have an agent clean a table, and keep its steps as a recipe. Raises `ArenaError` for a bad table.

    The brief has no rule but `rules`: a guessed one would have the agent break cells that are right.
    `detective` and `rules` work on the table directly, so `max_steps` is for other agents.
    """
    faults, notes = _column_notes(grid, rules, "the rules") if rules else ([], [])
    episode = episode_on(grid, rules, locale, max_steps)
    workspace = Workspace(episode, grid.columns)
    # A user's table names no sources, and there the statistician is the detective.
    if agent in (Rules, Detective, Statistician):
        steps, by_step = _investigate(workspace, Rules if agent is Rules else Detective, progress)
    else:
        recording = record(episode, agent, progress)
        steps, by_step = recording.steps, [workspace.run(step)[0] for step in recording.steps]
        faults += recording.refusals
        notes += recording.notes
    recipe = Recipe(
        format=FORMAT,
        made_on=digest_of(grid),
        locale=locale,
        columns=workspace.brief.columns,
        steps=tuple(steps),
    )
    return Cleaned(grid, recipe, by_step, faults + notes, faults)


def _investigate(
    workspace: Workspace, agent: type[Rules], progress: Progress
) -> tuple[list[Step], list[list[Change]]]:
    """Try each of the agent's stages as a rule, and keep those that find something."""
    brief = workspace.brief
    rules = [
        Rule(name=stage.name, column=scope.column)
        for stage in agent.stages
        for scope in scopes_of(stage, brief)
    ]
    steps: list[Step] = []
    by_step: list[list[Change]] = []
    for done, rule in enumerate(rules):
        progress(done, len(rules), in_words(Step(do=rule)))
        changes, _ = workspace.run(Step(do=rule))
        if changes:
            steps.append(Step(do=replace(rule, memory=workspace.memory(rule, changes))))
            by_step.append(changes)
    if agent is Detective:
        duplicates, _ = workspace.run(_DUPLICATES)
        # Where most rows repeat, a row is not meant to be unique.
        if 0 < len(duplicates) <= len(workspace.table):
            steps.append(_DUPLICATES)
            by_step.append(duplicates)
    return steps, by_step


def clean_by_recipe(grid: Grid, recipe: Recipe, progress: Progress = _silent) -> Cleaned:
    """Run each step that is sound on this table. The notes name the others, and say why.

    Raises `ArenaError` if the table has none of the recipe's columns.
    """
    faults, notes = _column_notes(grid, recipe.columns, "the recipe")
    notes = faults + notes
    names = [rule.name for rule in recipe.columns]
    missing = [name for name in names if name not in grid.columns]
    same_table = recipe.made_on == digest_of(grid)
    workspace = Workspace(episode_on(grid, recipe.columns, recipe.locale), names)
    by_step: list[list[Change]] = []
    for done, step in enumerate(recipe.steps):
        progress(done, len(recipe.steps), in_words(step))
        name = f"{done + 1} ({in_words(step)})"
        try:
            if reason := objection(step, missing, same_table=same_table):
                raise BadAction(reason)
            changes, unreadable = workspace.run(_forgetting(step) if same_table else step)
        except BadAction as refusal:
            changes, unreadable = [], 0
            faults.append(f"Refused step {name}: {refusal.message.removesuffix('.')}.")
            notes.append(faults[-1])
        if unreadable:
            notes.append(f"Step {name} could not read {unreadable} of the cells.")
        by_step.append(changes)
    return Cleaned(grid, recipe, by_step, notes, faults)


def _forgetting(step: Step) -> Step:
    """On the table that it was learnt from, a rule's memory would count the same evidence twice."""
    return replace(step, do=replace(step.do, memory=Memory())) if isinstance(step.do, Rule) else step


def _column_notes(grid: Grid, rules: Sequence[ColumnRule], source: str) -> tuple[list[str], list[str]]:
    """The note on the columns that the file lacks, and the one on those that it adds, where there are any."""
    names = [rule.name for rule in rules]
    missing = [quoted(name) for name in names if name not in grid.columns]
    if len(missing) == len(names):
        raise ArenaError(f"This file has none of the columns of {source}: {listed(missing)}.")
    added = [quoted(name) for name in grid.columns if name not in names]
    return (
        [f"Columns of {source} that this file lacks: {listed(missing)}."] if missing else [],
        [f"Columns of this file that are not in {source}: {listed(added)}."] if added else [],
    )
