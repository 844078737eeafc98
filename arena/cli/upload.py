"""`arena task upload`."""

from typing import Annotated

from typer import Argument

from arena.cli.hosting import Host, hosts
from arena.cli.options import TaskFolders


@hosts
def upload(
    task: Annotated[str, Argument(metavar="ID", help="A task in one of the --tasks folders.")],
    tasks: TaskFolders = None,
    *,
    host: Host,
) -> None:
    """Give a task to a running server. Every worker then has it, for good."""
    from arena.drops.catalogue import Catalogue

    info = host.upload(Catalogue(tasks or ()).get(task))
    print(f"The server has {info.id}@{info.version}, {'private' if info.private else 'public'}.")
