"""What a new process loads before it is of use."""

import re
import resource
import subprocess
import sys

from benchmarks.figures import Figure
from benchmarks.workload import TASK

_HEAVY = re.compile(r"\| +(pandas|scipy)$", re.MULTILINE)
_COMMANDS = {
    "`arena --help`": ["-m", "arena", "--help"],
    "Importing the client": ["-c", "from arena import Client"],
}
_CATALOGUE = """
import time
from arena.drops.tasks.catalogue import Catalogue
start = time.process_time()
Catalogue().{call}
print(time.process_time() - start)
"""


def measure(scale: float) -> list[Figure]:
    figures = []
    for name, arguments in _COMMANDS.items():
        before = _children_cpu()
        heavy = set(_HEAVY.findall(_python("-X", "importtime", *arguments).stderr))
        figures += [
            Figure(f"{name}: CPU", _children_cpu() - before, "s"),
            Figure(f"{name}: how many of pandas and SciPy it loads", len(heavy), "", 0),
        ]
    for name, call in {"one built-in task": f"get({TASK!r})", "every built-in task": "newest()"}.items():
        figures.append(
            Figure(f"Loading {name}", float(_python("-c", _CATALOGUE.format(call=call)).stdout), "s")
        )
    return figures


def _python(*arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=True)


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
