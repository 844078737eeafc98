"""Built-in tasks are read when they are wanted."""

import subprocess
import sys

from arena.drops.tasks.catalogue import Catalogue

WATCHING_FILES = """
import sys
from arena.drops.tasks.catalogue import Catalogue
sys.addaudithook(lambda event, details: event == "open" and print(details[0]))
Catalogue().get("fix_types")
"""


def test_every_built_in_task_is_found_without_listing_the_others():
    for task in Catalogue().newest():
        assert Catalogue().get(task.id) is Catalogue().get(task.key) is task


def test_getting_one_task_reads_no_other():
    opened = subprocess.run([sys.executable, "-c", WATCHING_FILES], capture_output=True, text=True).stdout
    tasks = [path for path in opened.splitlines() if path.endswith(".toml") and "vocabularies" not in path]
    assert [path.rpartition("/")[2] for path in tasks] == ["fix_types.toml"]
