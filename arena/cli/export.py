"""`arena export ...`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from arena.cli.output import say

app = Typer(name="export", help="Package the arena for another platform.", no_args_is_help=True)


@app.command()
def openenv(
    folder: Annotated[Path, Argument(metavar="DIR", help="A new or empty folder.")],
    port: Annotated[
        int, Option(min=1, max=65535, help="The image's PORT. OpenEnv's own Docker tools expect 8000.")
    ] = 7860,
) -> None:
    """Write a folder that is ready for `openenv push` or a Docker Space."""
    from arena.openenv.space import write_space

    write_space(folder, port)
    say(f"Wrote {folder}. From there, run `openenv push`, or push its files to a Docker Space.")
    say("The validator of openenv-core 0.3 also wants a lock file: run `uv lock` there.")
