"""`arena clean`: clean a file of your own."""

from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option, Typer

from arena.cli.agent_runs import loaded_agent
from arena.cli.input_files import read, reads_files
from arena.cli.options import AGENT_HELP
from arena.cli.output import say
from arena.table.files import Grid, ReadOptions, format_of, printable, write_bytes
from arena.table.files.grid import counted
from arena.wire.errors import ArenaError

if TYPE_CHECKING:
    from arena.cleaning import Cleaned

app = Typer()
_PROGRESS_SECONDS = 1


@app.command()
@reads_files
def clean(
    file: Annotated[Path, Argument(help="The table to clean. It is never changed.")],
    out: Annotated[
        Path | None, Option(metavar="CLEANED", help="Where to write it; the suffix is the format.")
    ] = None,
    agent: Annotated[str | None, Option(help=f"{AGENT_HELP} Default: detective.")] = None,
    recipe: Annotated[Path | None, Option(metavar="FILE", help="Run this recipe, and no agent.")] = None,
    rules: Annotated[
        Path | None, Option(metavar="TASK.toml", help="Give the agent this task's column rules.")
    ] = None,
    changes: Annotated[
        Path | None, Option(metavar="FILE", help="The list of changes. Default: beside CLEANED.")
    ] = None,
    suggestions: Annotated[
        Path | None, Option(metavar="FILE", help="Also list the undecided suggestions here.")
    ] = None,
    review: Annotated[
        Path | None, Option(metavar="FILE", help="The HTML review. Default: beside CLEANED, or else FILE.")
    ] = None,
    save_recipe: Annotated[
        Path | None, Option(metavar="FILE", help="The agent's recipe. Default: beside CLEANED.")
    ] = None,
    max_steps: Annotated[
        int | None,
        Option(min=1, metavar="N", help="The step budget of an agent other than detective or rules."),
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Write only the review.")] = False,
    strict: Annotated[
        bool, Option("--strict", help="Fail, and write nothing, if a step is refused or a column is missing.")
    ] = False,
    force: Annotated[bool, Option("--force", help="Replace outputs that exist.")] = False,
    *,
    options: ReadOptions,
) -> None:
    """Clean a file: write the cleaned table, its changes, a review page and a recipe for the next file."""
    from arena.cleaning import clean_by_recipe, read_recipe
    from arena.cleaning.outputs import require_free
    from arena.table.files.saving import save_files

    for_agents = {"--agent": agent, "--rules": rules, "--save-recipe": save_recipe, "--max-steps": max_steps}
    if recipe and (given := [flag for flag, value in for_agents.items() if value is not None]):
        raise ArenaError(f"A recipe runs without an agent: leave out {' and '.join(given)}.")
    outputs = {}
    if not dry_run:
        if out is None:
            raise BadParameter("say where to write the table, or pass --dry-run.", param_hint="--out")
        outputs = {"--out": out, "--changes": changes or _beside(out, f".changes{out.suffix}")}
        if suggestions:
            outputs["--suggestions"] = suggestions
        for path in outputs.values():
            format_of(path)
        if not recipe:
            outputs["--save-recipe"] = save_recipe or _beside(out, ".recipe.json")
    outputs["--review"] = review or _beside(out or file, ".review.html")
    inputs = [path for path in (file, recipe, rules) if path]
    require_free(outputs, inputs, force=force)

    progress = _ProgressLines()
    grid = read(file, options, keep_types=True)
    if recipe:
        cleaned = clean_by_recipe(grid, read_recipe(recipe, options.limits), progress)
    else:
        cleaned = _by_agent(grid, agent or "detective", rules, max_steps, progress)
    for note in cleaned.notes:
        say(note)
    if strict and cleaned.faults:
        raise ArenaError("Nothing was written, since --strict allows no refused step and no missing column.")
    files, lines = {}, []
    for done, (flag, path) in enumerate(outputs.items()):
        progress(done, len(outputs), f"writing {path}")
        files[path], summary = _output(flag, path, cleaned, file)
        lines.append(f"Wrote {path}: {summary}.")
    # An agent may take long, and a file may have appeared meanwhile.
    require_free(outputs, inputs, force=force)
    # The table goes last, so that whoever finds it finds the rest.
    save_files(dict(reversed(files.items())))
    for line in lines:
        print(printable(line))


class _ProgressLines:
    """Says what is being done, on standard error, once the work has taken a while and then at intervals."""

    def __init__(self) -> None:
        self._last = monotonic()

    def __call__(self, done: int, total: int, doing: str) -> None:
        if monotonic() - self._last >= _PROGRESS_SECONDS:
            self._last = monotonic()
            say(f"[{done + 1}/{total}] {doing}")


def _beside(path: Path, suffix: str) -> Path:
    return path.parent / f"{path.stem}{suffix}"


def _by_agent(
    grid: Grid, name: str, rules: Path | None, max_steps: int | None, progress: _ProgressLines
) -> "Cleaned":
    from arena.cleaning import clean_with_agent
    from arena.drops.tasks.loader import BUILT_IN, load_task

    task = load_task(rules, [BUILT_IN / "vocabularies"]) if rules else None
    if task is None and name == "rules":
        raise ArenaError("The rules agent only follows rules. Add --rules, or use --agent detective.")
    with loaded_agent(name) as agent:
        if task is None:
            return clean_with_agent(grid, agent, max_steps=max_steps, progress=progress)
        table = max(task.tables, key=lambda each: sum(rule.name in grid.columns for rule in each.columns))
        return clean_with_agent(grid, agent, table.rules(), task.locale, max_steps, progress)


def _output(flag: str, path: Path, cleaned: "Cleaned", source: Path) -> tuple[bytes, str]:
    """The content of the output that a flag names, and a few words on it."""
    from arena.cleaning import CHANGE_COLUMNS, recipe_bytes
    from arena.cleaning.recipes import is_tied_to_rows
    from arena.cleaning.review import review_bytes

    cells, undecided = counted(cleaned.cells_changed, "cell"), counted(cleaned.undecided, "suggestion")
    match flag:
        case "--out":
            dropped = counted(cleaned.rows_dropped, "row")
            summary = f"{counted(len(cleaned.rows), 'row')}; {cells} changed, {dropped} dropped"
            return write_bytes(cleaned.columns, cleaned.rows, format_of(path)), summary
        case "--changes":
            return write_bytes(CHANGE_COLUMNS, cleaned.changes, format_of(path)), "every change, and why"
        case "--suggestions":
            return write_bytes(CHANGE_COLUMNS, cleaned.suggestions, format_of(path)), undecided
        case "--save-recipe":
            steps = cleaned.recipe.steps
            tied = sum(map(is_tied_to_rows, steps)) or "none"
            summary = f"{counted(len(steps), 'step')}, {tied} of them tied to this file's rows"
            return recipe_bytes(cleaned.recipe), summary
    page = review_bytes(cleaned, printable(source.name), f"{printable(source.stem)}.reviewed.json")
    return page, f"open it to check the changes to {cells}, and to decide on {undecided}"
