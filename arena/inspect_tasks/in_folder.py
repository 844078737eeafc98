"""The task in which the drop is a folder in Inspect's sandbox."""

import math
from collections.abc import Mapping

import msgspec
from anyio import to_thread
from inspect_ai import Task, task
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, generate, solver, use_tools
from inspect_ai.tool import bash
from inspect_ai.util import OutputLimitExceededError, sandbox

from arena.folders.agent import DEFAULT_SECONDS, FolderAgent, view_contents
from arena.folders.contents import Contents, ProgramFailed
from arena.folders.reading import actions_for
from arena.folders.writing import folder_files
from arena.inspect_tasks.drops import Drops
from arena.wire.observation import Action

_FOLDER = "drop"
_PROMPT = (
    f"The folder `{_FOLDER}` holds dirty tables. Read `{_FOLDER}/BRIEF.md`, and clean the CSV files in place "
    "as it says. When you have finished, reply without calling a tool."
)
_FILE_NAMES = "arena:files"


@task(name="arena/folder")
def folder(
    task: str | list[str] | None = None,
    suite: str | None = None,
    seeds: int | None = None,
    tasks: str | None = None,
) -> Task:
    """Clean a drop folder with a shell. The arguments are `arena eval`'s flags of the same names."""
    drops = Drops(task, suite, seeds, tasks)
    seconds = math.ceil(drops.suite.seconds or DEFAULT_SECONDS)

    @solver
    def deal_folder() -> Solver:
        async def solve(state: TaskState, generate: Generate) -> TaskState:
            return await _deal_folder(drops, state)

        return solve

    @scorer(metrics=[mean(), stderr()])
    def grade() -> Scorer:
        async def score(state: TaskState, target: Target) -> Score:
            return await drops.score(state, await _fetch_files(state.store.get(_FILE_NAMES, [])))

        return score

    return Task(
        dataset=drops.samples(_PROMPT),
        setup=deal_folder(),
        solver=[use_tools(bash(timeout=seconds)), generate()],
        scorer=grade(),
        sandbox="docker",
        time_limit=seconds,
        metadata=msgspec.to_builtins(drops.conditions),
    )


class _Fetched(FolderAgent):
    """Sends what the files held when the model had finished. `unreadable` says why one is missing."""

    def __init__(self, files: Mapping[str, bytes], unreadable: str | None = None) -> None:
        self._files = files
        self._unreadable = unreadable

    def edit(self, contents: Contents) -> list[Action]:
        if self._unreadable:
            raise ProgramFailed(self._unreadable)
        return actions_for(contents, self._files)


async def _deal_folder(drops: Drops, state: TaskState) -> TaskState:
    player, opening = await drops.open(state)
    contents = await to_thread.run_sync(view_contents, player, opening.observation)
    for name, data in folder_files(contents).items():
        await sandbox().write_file(f"{_FOLDER}/{name}", data)
    state.store.set(_FILE_NAMES, list(contents.by_file_name()))
    return state


async def _fetch_files(names: list[str]) -> _Fetched:
    if not names:
        raise TimeoutError("The sample ended before its folder was written, so it has no score.")
    files = {}
    for name in names:
        try:
            files[name] = await sandbox().read_file(f"{_FOLDER}/{name}", text=False)
        # Any other error is the sandbox's, and must not become the model's 0.
        except (FileNotFoundError, IsADirectoryError, PermissionError, OutputLimitExceededError) as error:
            return _Fetched({}, f"{name} cannot be read: {type(error).__name__}.")
    return _Fetched(files)
