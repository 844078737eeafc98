"""`arena clean`: clean a file of your own."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from arena.cli.input_files import read, reads_files
from arena.cli.options import AGENT_HELP
from arena.cli.output import say, showing_agent_faults
from arena.table.files import Grid, ReadOptions, format_of, printable, write_bytes
from arena.table.files.grid import counted
from arena.wire.errors import ArenaError

if TYPE_CHECKING:
    from arena.cleaning import Cleaned, Recipe

app = Typer()


@app.command()
@reads_files
def clean(
    file: Annotated[Path, Argument(help="The table to clean. It is never changed.")],
    out: Annotated[Path, Option(metavar="CLEANED", help="Where to write it; the suffix is the format.")],
    agent: Annotated[str | None, Option(help=f"{AGENT_HELP} Default: detective.")] = None,
    recipe: Annotated[Path | None, Option(metavar="FILE", help="Run this recipe, and no agent.")] = None,
    rules: Annotated[
        Path | None, Option(metavar="TASK.toml", help="Give the agent this task's column rules.")
    ] = None,
    changes: Annotated[
        Path | None, Option(metavar="FILE", help="The list of changes. Default: beside CLEANED.")
    ] = None,
    save_recipe: Annotated[
        Path | None, Option(metavar="FILE", help="The agent's recipe. Default: beside CLEANED.")
    ] = None,
    max_steps: Annotated[int | None, Option(min=1, metavar="N", help="The agent's step budget.")] = None,
    force: Annotated[bool, Option("--force", help="Replace outputs that exist.")] = False,
    *,
    options: ReadOptions,
) -> None:
    """Clean a file: write the cleaned table, a list of changes, and a recipe for the next file."""
    from arena.cleaning import CHANGE_COLUMNS, clean_by_recipe, read_recipe, recipe_bytes
    from arena.cleaning.outputs import require_free
    from arena.table.files.saving import save_files

    for_agents = {"--agent": agent, "--rules": rules, "--save-recipe": save_recipe, "--max-steps": max_steps}
    if recipe and (given := [flag for flag, value in for_agents.items() if value is not None]):
        raise ArenaError(f"A recipe runs without an agent: leave out {' and '.join(given)}.")
    format = format_of(out)
    changes = changes or out.with_suffix(f".changes{out.suffix}")
    changes_format = format_of(changes)
    save_recipe = save_recipe or out.with_suffix(".recipe.json")
    outputs = {"--out": out, "--changes": changes} | ({} if recipe else {"--save-recipe": save_recipe})
    inputs = [path for path in (file, recipe, rules) if path]
    require_free(outputs, inputs, force=force)

    grid = read(file, options, keep_types=True)
    if recipe:
        cleaned = clean_by_recipe(grid, read_recipe(recipe, options.limits))
    else:
        cleaned = _by_agent(grid, agent or "detective", rules, max_steps)
    files = {} if recipe else {save_recipe: recipe_bytes(cleaned.recipe)}
    files[changes] = write_bytes(CHANGE_COLUMNS, cleaned.changes, changes_format)
    files[out] = write_bytes(cleaned.columns, cleaned.rows, format)
    # An agent may take long, and a file may have appeared meanwhile.
    require_free(outputs, inputs, force=force)
    save_files(files)

    for note in cleaned.notes:
        say(note)
    done = f"{counted(cleaned.cells_changed, 'cell')} changed, {counted(cleaned.rows_dropped, 'row')} dropped"
    print(printable(f"Wrote {out}: {counted(len(cleaned.rows), 'row')}; {done}."))
    print(printable(f"Wrote {changes}: every change. Nothing here knows the truth, so read it."))
    if not recipe:
        print(printable(f"Wrote {save_recipe}: {_steps_in_words(cleaned.recipe)}."))


def _by_agent(grid: Grid, name: str, rules: Path | None, max_steps: int | None) -> "Cleaned":
    from arena.agents import load_agent
    from arena.cleaning import clean_with_agent
    from arena.drops.tasks.loader import BUILT_IN, load_task

    task = load_task(rules, [BUILT_IN / "vocabularies"]) if rules else None
    if task is None and name == "rules":
        raise ArenaError("The rules agent only follows rules. Add --rules, or use --agent detective.")
    with showing_agent_faults():
        agent = load_agent(name)
        if task is None:
            return clean_with_agent(grid, agent, max_steps=max_steps)
        table = max(task.tables, key=lambda each: sum(rule.name in grid.columns for rule in each.columns))
        return clean_with_agent(grid, agent, table.rules(), task.locale, max_steps)


def _steps_in_words(recipe: "Recipe") -> str:
    from arena.cleaning.recipes import is_tied_to_rows

    tied = sum(map(is_tied_to_rows, recipe.steps))
    return f"{counted(len(recipe.steps), 'step')}, {tied or 'none'} of them tied to this file's rows"
