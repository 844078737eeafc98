"""Having a program edit a drop in the sandbox, for a runner and for `arena submit --try` alike."""

from threading import Event

from msgspec.structs import replace

from arena.folders.agent import FolderAgent
from arena.folders.command import with_folder
from arena.folders.contents import Contents, ProgramFailed
from arena.folders.reading import actions_for, read_folder, size_limit
from arena.folders.writing import write_folder
from arena.runner.archive import Program
from arena.runner.sandbox import DROP, MIB, WORK, Ending, Limits, Sandbox
from arena.wire.observation import Action


def edit_drop(
    sandbox: Sandbox, program: Program, contents: Contents, limits: Limits, abandoned: Event | None = None
) -> tuple[Ending, list[Action]]:
    """Run the program, and return how it ended and its edits, of which one that failed has none.

    Raises `ArenaError` for a failure that is not the program's.
    """
    arguments = with_folder(program.arguments, f"{WORK}/{DROP}")
    with sandbox.prepare(arguments, _with_room_for(program, contents, limits)) as confined:
        program.write(confined.program)
        write_folder(replace(contents, seconds=limits.seconds), confined.drop)
        ending = confined.run(abandoned)
        if ending.failure:
            return ending, []
        try:
            return ending, actions_for(contents, read_folder(contents, confined.drop))
        except ProgramFailed as failure:
            return replace(ending, failure="files", cause=failure.cause), []


class SandboxedAgent(FolderAgent):
    """Plays one episode as a runner would. `ending` is set once the program has run."""

    ending: Ending

    def __init__(self, sandbox: Sandbox, program: Program, limits: Limits) -> None:
        self._sandbox = sandbox
        self._program = program
        self._limits = limits

    def edit(self, contents: Contents) -> list[Action]:
        self.ending, edits = edit_drop(self._sandbox, self._program, contents, self._limits)
        if self.ending.failure:
            raise ProgramFailed(self.ending.cause, self.ending.output)
        return edits


def _with_room_for(program: Program, contents: Contents, limits: Limits) -> Limits:
    """The disk's limit is on top of the program, and of the largest that the tables may become."""
    taken = sum(len(file.content) for file in program.files.values()) + sum(map(size_limit, contents.tables))
    return replace(limits, disk_mib=limits.disk_mib + taken // MIB)
