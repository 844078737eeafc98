"""`arena export ...`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from arena.cli.options import AGENT_HELP, TaskFolders
from arena.cli.output import say, showing_agent_faults

app = Typer(
    name="export", help="Package the arena, or an agent's episodes, for other tools.", no_args_is_help=True
)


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


@app.command()
def chat(
    agent: Annotated[str, Option(help=AGENT_HELP)],
    task: Annotated[list[str], Option(metavar="ID", help="May be repeated.")],
    out: Annotated[Path, Option(metavar="FILE", help="The JSON Lines file to write.")],
    seeds: Annotated[int, Option(min=1, help="How many training seeds of each task to play.")] = 100,
    min_score: Annotated[float, Option(min=0, max=1, help="Leave out episodes that score less.")] = 0.5,
    rows: Annotated[int | None, Option(min=1, help="Rows in a table; else the task's own number.")] = None,
    tool: Annotated[
        list[str] | None, Option(metavar="OP", help="Offer only this operation and submit. May be repeated.")
    ] = None,
    most_chars: Annotated[
        int | None, Option(min=200, help="The longest reply to the model; else the trainer's default.")
    ] = None,
    tasks: TaskFolders = None,
) -> None:
    """Write an agent's episodes on training seeds as chats, for a supervised start."""
    from arena.agents.loading import load_agent
    from arena.client.prompts import MOST_CHARS
    from arena.drops.tasks.catalogue import Catalogue
    from arena.trl import CleanArenaEnv, environment_class, prompt_rows
    from arena.trl.chats import play_chat, write_chats

    player, catalogue = load_agent(agent), Catalogue(tasks or [])
    kind = environment_class(tool) if tool else CleanArenaEnv
    environment = kind(tasks=catalogue, most_chars=most_chars or MOST_CHARS)
    prompts = prompt_rows("train", seeds, task, rows=rows, tasks=catalogue)
    with showing_agent_faults():
        kept = write_chats((play_chat(player, environment, row) for row in prompts), out, min_score)
    say(f"Wrote {kept} of {len(prompts)} episodes to {out}: those that scored {min_score:g} or more.")
