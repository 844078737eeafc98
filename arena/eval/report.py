"""The report and the leaderboard: one HTML file that runs and loads nothing."""

from collections.abc import Callable, Iterator, Sequence
from importlib.resources import files
from xml.etree.ElementTree import Element, tostring

import msgspec

from arena.eval import tables
from arena.eval.chart import score_chart
from arena.eval.markup import tag
from arena.eval.summary import Evaluation
from arena.eval.trials import Transcript, Trial

Transcripts = Callable[[Trial], Transcript | None]

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_LONGEST_TEXT = 4000


def html_report(evaluation: Evaluation, kind: str, transcripts: Transcripts = lambda trial: None) -> str:
    """`kind` ends the title. `transcripts` gives the episodes that are shown as samples."""
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        Element("meta", {"http-equiv": "Content-Security-Policy", "content": _POLICY}),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", f"Clean Arena {kind}"),
        tag("style", files("arena.eval").joinpath("report.css").read_text("utf-8")),
    )
    main = tag(
        "main",
        tag("h1", f"Clean Arena {kind}"),
        tag("p", tables.method(evaluation)),
        *(tag("p", caveat, class_="caveat") for caveat in tables.caveats(evaluation)),
        *_standings(evaluation),
        *_charts(evaluation),
        *_differences(evaluation),
        *_section(tables.tasks(evaluation), "", texts=2),
        *_section(tables.repairs(evaluation), "Error drop is the score before it is clipped at 0.", texts=2),
        *_faults(evaluation),
        *_section(
            tables.tokens(evaluation),
            "Of finished episodes, as counted by the provider or the program, at the prices given.",
        ),
        *_section(
            tables.times(evaluation), "Wall time, which depends on the machine and on what else it ran."
        ),
        *_section(tables.sizes(evaluation), ""),
        *_samples(evaluation, transcripts),
        *_section(
            tables.settings(evaluation), "A source file is shown with the start of its SHA-256.", texts=5
        ),
    )
    page = tag("html", head, tag("body", main), lang="en")
    return f"<!doctype html>\n{tostring(page, 'unicode', method='html')}\n"


def _standings(evaluation: Evaluation) -> list[Element]:
    flagged = {record.agent for record in evaluation.agents if record.flagged}
    rows = [
        [
            f"{row.name} (see the warning)" if row.name in flagged else row.name,
            str(row.rank),
            "{} to {}".format(*row.rank_range),
            f"{row.score:.3f}",
            "{:.3f} to {:.3f}".format(*row.interval),
        ]
        for row in evaluation.standings
    ]
    header = ["Agent", "Rank", "Rank range", f"Score{tables.scored_by(evaluation)}", "95% interval"]
    return _section(
        tables.Listing("Standings" if evaluation.final else "Provisional standings", header, rows),
        "Doing nothing scores 0. The rank range has every rank that the paired tests leave open.",
        plots=[_whisker(row.score, row.interval, 0, 1) for row in evaluation.standings],
    )


def _charts(evaluation: Evaluation) -> Iterator[Element]:
    seconds = {record.agent: record.seconds for record in evaluation.agents if record.seconds is not None}
    for title, axis, values in (
        ("Score against cost", "Cost of an episode", tables.cost_per_episode(evaluation)),
        ("Score against time", "Seconds for an episode", seconds),
    ):
        legend = tag("ol", *(tag("li", row.name) for row in evaluation.standings))
        figure = tag("figure", score_chart(evaluation.standings, values, axis), legend)
        yield tag("section", tag("h2", title), tag("p", "Bars are 95% intervals."), figure)


def _differences(evaluation: Evaluation) -> list[Element]:
    reach = max((abs(end) for row in evaluation.differences for end in row.interval), default=0) or 1
    return _section(
        tables.differences(evaluation),
        "Taken drop by drop, which cancels a drop's difficulty. Each interval stands alone; p is "
        "corrected for the number of pairs, and a pair is told apart when it is under 0.05.",
        plots=[_whisker(row.mean, row.interval, -reach, reach) for row in evaluation.differences],
    )


def _faults(evaluation: Evaluation) -> list[Element]:
    note = "The share of each family's faults that were repaired."
    if tables.ceilings(evaluation):
        note += " An expert task counts faults by their cost, which dropping a wrong copy lowers too."
    sections = _section(tables.faults(evaluation), note)
    for section in sections:
        for row in section.iterfind(".//tbody/tr"):
            for cell in row[2:]:
                cell.attrib |= {"class": "heat", "style": f"--share: {cell.text}"}
    return sections


def _samples(evaluation: Evaluation, transcripts: Transcripts) -> list[Element]:
    shown = []
    for standing in evaluation.standings:
        rows = [row for row in evaluation.episodes if row.ranked and row.agent == standing.name]
        rows.sort(key=lambda row: (row.score, row.error_drop or 0))
        for row in dict.fromkeys((rows[-1], rows[0])):
            trial = Trial(row.agent, row.task, row.seed, row.repeat)
            if transcript := transcripts(trial):
                title = f"{trial}: {row.score:.3f}{' (checks alone)' if row.checks_only else ''}"
                warning = [tag("p", row.warning, class_="caveat")] if row.warning else []
                shown.append(tag("details", tag("summary", title), *warning, *_played(transcript)))
    note = tag(
        "p", "Each agent's best and worst. All of them are in the folder transcripts, with the whole chat."
    )
    return [tag("section", tag("h2", "Episodes"), note, *shown)] if shown else []


def _played(transcript: Transcript) -> Iterator[Element]:
    for number, step in enumerate(transcript.steps, 1):
        action = msgspec.json.encode(step.action).decode()
        shown = action if len(action) <= _LONGEST_TEXT else f"{action[:_LONGEST_TEXT]}…"
        yield tag("pre", f"{number}. {shown}\n{'' if step.ok else 'Refused: '}{step.message[:_LONGEST_TEXT]}")


def _section(
    listing: tables.Listing, note: str, *, texts: int = 1, plots: Sequence[Element] = ()
) -> list[Element]:
    """Nothing, for a table with no rows. The first `texts` columns hold words, and the rest figures."""

    def line(cell: str, values: Sequence[str | Element]) -> Element:
        cells = (
            tag(cell, value, class_="text" if at < texts else "figure") for at, value in enumerate(values)
        )
        return tag("tr", *cells)

    head = line("th", [*listing.header, "Plot"] if plots else listing.header)
    rows = [line("td", [*row, *plots[at : at + 1]]) for at, row in enumerate(listing.rows)]
    table = tag("table", tag("thead", head), tag("tbody", *rows))
    return [tag("section", tag("h2", listing.title), tag("p", note), table)] if rows else []


def _whisker(mean: float, interval: tuple[float, float], least: float, most: float) -> Element:
    low, high, middle, zero = (f"{(x - least) / (most - least):.1%}" for x in (*interval, mean, 0))
    return tag(
        "svg",
        tag("line", class_="axis", x1="0", x2="100%", y1="50%", y2="50%"),
        tag("line", class_="zero", x1=zero, x2=zero, y1="0", y2="100%"),
        tag("line", x1=low, x2=high, y1="50%", y2="50%"),
        tag("circle", cx=middle, cy="50%", r="3.5"),
        class_="whisker",
        role="presentation",
    )
