"""`python -m chaos`. The exit status is 0 only if every check holds."""

import asyncio
import logging
import shutil
import signal
import sys
import tempfile
import time
from argparse import ArgumentDefaultsHelpFormatter, ArgumentParser, Namespace
from pathlib import Path

import chaos
from benchmarks.neighbours.callers import prepare
from chaos import fleet, game
from chaos.faults import Faults
from chaos.neighbours import SCALE, Neighbours
from chaos.verdict import judge


def parse_arguments() -> Namespace:
    parser = ArgumentParser(
        "python -m chaos", None, chaos.__doc__, formatter_class=ArgumentDefaultsHelpFormatter
    )
    for flag, default, meaning in (
        ("--seed", 1, "decides the kinds of fault, their order and the steps that they fall on"),
        ("--agents", 60, "entrants"),
        ("--workers", 3, "`arena serve` processes, at least 2"),
        ("--faults", 150, "and one more at each close by the host"),
        ("--rounds", 4, "in the tournament"),
        ("--drops", 2, "in a round"),
        ("--steps", 12, "in an episode"),
        ("--time-limit", 900, "in seconds"),
    ):
        parser.add_argument(flag, type=int, default=default, help=meaning)
    parser.add_argument("--lose-writes", action="store_true", help="make Redis forget, to see a run fail")
    options = parser.parse_args()
    if options.workers < 2 or min(options.agents, options.rounds, options.drops, options.steps) < 1:
        parser.error("It takes two workers, and at least one agent, round, drop and step.")
    if not 0 <= options.faults <= _shape(options).all_steps // 2:
        parser.error("There must be at least two steps for each fault.")
    return options


def _shape(options: Namespace) -> game.Shape:
    return game.Shape(options.agents, options.rounds, options.drops, options.steps)


async def compare(options: Namespace, folder: Path) -> dict[str, bool]:
    """Both playings start from copies of one data folder, so they share seeds that nobody has seen."""
    shape, started = _shape(options), time.monotonic()
    async with asyncio.timeout(options.time_limit):
        async with fleet.running(folder / "calm", 1, options.seed) as servers:
            entries = await game.create(servers, shape)
            shutil.copytree(folder / "calm/redis/appendonlydir", folder / "stormy/redis/appendonlydir")
            calm = await game.Game(servers, Faults(servers, 0, options.seed), shape, entries).play()
        print(
            f"Undisturbed: {shape.agents} agents, {len(calm.answers)} steps, {_since(started)}.", flush=True
        )
        started = time.monotonic()
        async with fleet.running(folder / "stormy", options.workers, options.seed) as servers:
            faults = Faults(servers, options.faults, options.seed, lose_writes=options.lose_writes)
            servers.tournament = entries.tournament
            stage = await game.as_host(servers, lambda host: prepare(host, SCALE))
            async with Neighbours(servers, stage, options.seed) as neighbours:
                stormy = await game.Game(servers, faults, shape, entries).play()
    made = sum(faults.made.values())
    played = f"{options.workers} workers, {len(stormy.answers)} steps, {made} faults"
    print(f"Disturbed: {played}, {_since(started)}.")
    print(*(f"{count:5} {kind}" for kind, count in faults.made.items()), sep="\n")
    told = neighbours.answers
    print(f"Neighbours' answers: {', '.join(f'{count} {verdict}' for verdict, count in told.most_common())}.")
    failures = told["EXECUTION_ERROR"] + told["500"]
    checks = {
        "Every fault was made": made >= options.faults,
        "The neighbours were served, and broke nothing": told["ok"] > 0 and not failures,
    }
    return checks | judge(calm, stormy, entries.commitment, folder)


def _since(started: float) -> str:
    return f"{time.monotonic() - started:.0f} s"


def _first_cause(failure: BaseException) -> BaseException:
    return _first_cause(failure.exceptions[0]) if isinstance(failure, BaseExceptionGroup) else failure


def main() -> None:
    options = parse_arguments()
    # As Ctrl-C does, so that every process that was started is ended.
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    logging.getLogger("arena.store").setLevel(logging.ERROR)
    folder = Path(tempfile.mkdtemp(prefix="arena-chaos-"))
    try:
        checks = asyncio.run(compare(options, folder))
    except (Exception, KeyboardInterrupt) as failure:
        checks = {f"The tournament was played to its end: {_first_cause(failure)!r}": False}
    print(*(f"{'ok    ' if held else 'FAILED'} {claim}" for claim, held in checks.items()), sep="\n")
    if not all(checks.values()):
        sys.exit(f"The data and the logs are in {folder}")
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
