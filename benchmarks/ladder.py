"""The ladder of agents on expert tasks, and what the best one's remaining cost is made of.

python -m benchmarks.ladder [--seeds N] [--task ID]... [--tasks FOLDER] [--agent NAME]...
"""

import argparse
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import msgspec

from arena import Local, load_agent
from arena.drops.tasks.catalogue import Catalogue
from arena.wire.observation import Grade

AGENTS = ("idle", "deleter", "blanker", "filler", "thinner", "blind", "detective", "voter", "statistician")
EXPERT_TASKS = ("expert_people", "expert_ledger", "expert_sensors", "expert_mixed")


def play(catalogue: Catalogue, task: str, agents: Sequence[str], seeds: range) -> dict[str, list[Grade]]:
    """Each agent's grade on each seed. A drop is dealt once, and forked for every agent."""
    grades: dict[str, list[Grade]] = {name: [] for name in agents}
    for seed in seeds:
        player = Local(catalogue)
        key = player.reset(task, seed=seed).observation["episode_key"]
        for name in agents:
            result = player.play(load_agent(name), fork=key)
            grades[name].append(msgspec.convert(result.observation["grade"], Grade))
    return grades


def scores(grades: dict[str, list[Grade]]) -> dict[str, float]:
    """Each agent's mean score, and then the mean ceiling."""
    means = {name: fmean(grade.score for grade in played) for name, played in grades.items()}
    return means | {"ceiling": fmean(grade.ceiling or 0 for grade in next(iter(grades.values())))}


def remaining_cost(grades: Sequence[Grade]) -> dict[str, float]:
    """Each fault family's share of the cost that is left. `harm` is what the agent added itself."""
    left: Counter[str] = Counter()
    for grade in grades:
        left.update({family: each.dealt - each.repaired for family, each in grade.by_fault.items()})
    whole = sum(grade.errors_now for grade in grades)
    left["harm"] = max(0, whole - left.total())
    return {family: cost / max(whole, 1) for family, cost in left.most_common()}


def markdown(heading: str, by_task: dict[str, dict[str, float]], style: str) -> str:
    lines = [f"| {heading} | {' | '.join(by_task)} |", "|---|" + "--:|" * len(by_task)]
    for name in dict.fromkeys(name for figures in by_task.values() for name in figures):
        cells = [format(figures.get(name, 0), style) for figures in by_task.values()]
        lines.append(f"| {name} | {' | '.join(cells)} |")
    return "\n".join(lines)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20, help="how many seeds to play")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--task", action="append", help="default: the folder's tasks, or the built-in four")
    parser.add_argument("--tasks", type=Path, help="a folder of tasks that were imported with --expert")
    parser.add_argument("--agent", action="append", default=[], help="one more agent, as arena play names it")
    parser.add_argument("--only", action="store_true", help="play just the agents that are named")
    options = parser.parse_args(arguments)
    if options.seeds < 1 or (options.only and not options.agent):
        parser.error("There must be at least one seed and one agent.")
    catalogue = Catalogue([options.tasks] if options.tasks else [])
    in_the_folder = sorted(path.stem for path in options.tasks.glob("*.toml")) if options.tasks else []
    agents = options.agent if options.only else [*AGENTS, *options.agent]
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    ladder, remains = {}, {}
    for task in options.task or in_the_folder or EXPERT_TASKS:
        grades = play(catalogue, task, agents, seeds)
        ladder[task] = scores(grades)
        remains[task] = remaining_cost(grades[max(agents, key=ladder[task].__getitem__)])
    print(markdown(f"Mean score, seeds {seeds[0]} to {seeds[-1]}", ladder, ".3f"), end="\n\n")
    print(markdown("The best agent's remaining cost", remains, ".0%"))


if __name__ == "__main__":
    main()
