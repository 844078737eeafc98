"""`python -m benchmarks`."""

import argparse
import os
import platform
import resource
import signal
import sys
from collections.abc import Callable
from pathlib import Path

import msgspec

from benchmarks import crowd, engine, over_http, spectators, standings, startup, throughput
from benchmarks.figures import Figure, markdown
from benchmarks.workload import InvalidRun

PARTS: dict[str, Callable[[float], list[Figure]]] = {
    "startup": startup.measure,
    "throughput": throughput.measure,
    "http": over_http.measure,
    "crowd": crowd.measure,
    "sharing": crowd.measure_sharing,
    "spectators": spectators.measure,
    "standings": standings.measure,
    "small": engine.measure_small,
    "large": engine.measure_large,
    "million": engine.measure_million,
}
# For tuning: `throughput` without its baselines.
_ALL_PARTS = PARTS | {"ours": throughput.measure_ours}
PATIENCE_S = 240


class _Overtime(KeyboardInterrupt):
    """Leaves an event loop as Ctrl-C does, and so stops the part's servers on the way out."""


def main() -> int:
    options = _options()
    if sys.platform != "linux":
        sys.exit("The benchmarks read a server's CPU time and memory from /proc, so they need Linux.")
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    signal.signal(signal.SIGALRM, _out_of_time)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    machine, python = _machine(), platform.python_version()
    outcomes = {name: _run(name, options.scale) for name in options.only or PARTS}
    figures = [figure for outcome in outcomes.values() if isinstance(outcome, list) for figure in outcome]
    failures = {name: outcome for name, outcome in outcomes.items() if isinstance(outcome, str)}
    print(
        machine,
        markdown(figures, python),
        *(f"{name} failed: {why}" for name, why in failures.items()),
        sep="\n\n",
    )
    if options.json:
        judged = [msgspec.to_builtins(each) | {"reached": each.verdict or None} for each in figures]
        report = {
            "machine": machine,
            "python": python,
            "scale": options.scale,
            "figures": judged,
            "failures": failures,
        }
        options.json.write_bytes(msgspec.json.format(msgspec.json.encode(report)))
    return int(bool(failures))


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks", description="See docs/performance.md.")
    parser.add_argument("--only", nargs="+", choices=_ALL_PARTS, help="run these parts alone")
    parser.add_argument("--scale", type=float, default=1.0, help="shrink the sizes, for a quick trial")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the figures here")
    options = parser.parse_args()
    if not 0 < options.scale <= 1:
        parser.error("--scale must be above 0, and at most 1")
    if options.json and (options.json.is_dir() or not os.access(options.json.parent, os.W_OK)):
        parser.error(f"--json: cannot write {options.json}")
    return options


def _run(name: str, scale: float) -> list[Figure] | str:
    """A part's figures, or why it has none."""
    print(f"Measuring {name}...", file=sys.stderr)
    signal.alarm(PATIENCE_S)
    try:
        return _ALL_PARTS[name](scale)
    except (_Overtime, ExceptionGroup, InvalidRun, OSError) as failure:
        # An alarm that rings inside a socket's callback closes that socket, and arrives as another failure.
        if not signal.alarm(0):
            return f"It did not finish in {PATIENCE_S} s."
        return str(failure.exceptions[0] if isinstance(failure, ExceptionGroup) else failure)
    finally:
        signal.alarm(0)


def _out_of_time(*_: object) -> None:
    raise _Overtime


def _machine() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    model = next((line.partition(": ")[2] for line in lines if line.startswith("model name")), "")
    return (
        f"{len(os.sched_getaffinity(0))} cores of {model or platform.machine()}, "
        f"Python {platform.python_version()}, load average {os.getloadavg()[0]:.1f} at the start."
    )


if __name__ == "__main__":
    sys.exit(main())
