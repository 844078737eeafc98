"""The standings as a LaTeX table, with the method and the caveats in its caption."""

from arena.eval import tables
from arena.eval.summary import Evaluation
from arena.table.files import printable

_ESCAPES = str.maketrans(
    {char: f"\\{char}" for char in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}"}
)


def latex_table(evaluation: Evaluation) -> str:
    """One row for each agent. It needs the packages booktabs and graphicx."""
    tasks = list(dict.fromkeys(row.task for row in evaluation.by_task))
    header = ["Agent", f"Score{tables.scored_by(evaluation)}", "95% interval", *tasks, "Cost", "Seconds"]
    first_lines = [caveat.partition("\n")[0] for caveat in tables.caveats(evaluation)]
    caption = " ".join([tables.method(evaluation), "Cost and seconds are for one episode.", *first_lines])
    lines = [
        r"% Needs \usepackage{booktabs,graphicx}.",
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{_escaped(caption)}}}",
        r"\resizebox{\linewidth}{!}{%",
        rf"\begin{{tabular}}{{l{'r' * (len(header) - 1)}}}",
        r"\toprule",
        _line(header),
        r"\midrule",
        *map(_line, _rows(evaluation, tasks)),
        *_ceiling_row(evaluation, tasks),
        r"\bottomrule",
        r"\end{tabular}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _rows(evaluation: Evaluation, tasks: list[str]) -> list[list[str]]:
    means = {(row.agent, row.task): f"{row.score:.3f}" for row in evaluation.by_task}
    costs = {agent: f"{cost:,.4f}" for agent, cost in tables.cost_per_episode(evaluation).items()}
    times = {row.agent: f"{row.seconds:,.1f}" for row in evaluation.agents if row.seconds is not None}
    return [
        [
            row.name,
            f"{row.score:.3f}",
            "{:.3f}--{:.3f}".format(*row.interval),
            *(means[row.name, task] for task in tasks),
            costs.get(row.name, "--"),
            times.get(row.name, "--"),
        ]
        for row in evaluation.standings
    ]


def _ceiling_row(evaluation: Evaluation, tasks: list[str]) -> list[str]:
    ceilings = tables.ceilings(evaluation)
    cells = ["Ceiling", "", "", *(ceilings.get(task, "--") for task in tasks), "", ""]
    return [r"\midrule", _line(cells)] if ceilings else []


def _line(cells: list[str]) -> str:
    return " & ".join(map(_escaped, cells)) + r" \\"


def _escaped(text: str) -> str:
    return printable(text).translate(_ESCAPES)
