"""Flags that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

AGENT_HELP = (
    "A built-in name such as rules, llm:MODEL, hybrid:MODEL, module:callable, file.py:callable, "
    "or a program that edits a folder: 'cmd:python solve.py {dir}'."
)

Json = Annotated[bool, Option("--json", help="Print JSON and nothing else.")]
TaskFolders = Annotated[
    list[Path] | None,
    Option("--tasks", envvar="ARENA_TASKS", metavar="FOLDER", help="Add a folder of tasks. May be repeated."),
]
