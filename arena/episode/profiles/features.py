"""An episode as numbers, for policies that cannot read. Made from the brief, the checks and visible cells."""

from collections import defaultdict

from arena.episode.dialects.gym import ACTIONS, MAX_COLUMNS, MAX_TABLES, STRATEGIES, TARGETS
from arena.episode.profiles.fields import summary_in_view
from arena.episode.state import Episode
from arena.wire.brief import ColumnRule

EPISODE_FEATURES = (
    "steps_left",
    "check_score",
    "under_floor",
    "last_step_changed_nothing",
    "second_table_selected",
    "duplicates",
    "checks_failing_here",
    "checks_failing_elsewhere",
)
COLUMN_FEATURES = (
    "exists",
    "nulls_to_fill_with_mean",
    "nulls_to_fill_otherwise",
    "nulls_to_drop",
    "not_integers",
    "not_numbers",
    "not_text",
    "not_dates",
    "misspelled",
    "out_of_range",
    "unmatched",
)
FEATURE_NAMES = (
    *EPISODE_FEATURES,
    *(f"column_{place}.{name}" for place in range(MAX_COLUMNS) for name in COLUMN_FEATURES),
)
FEATURE_COUNT = len(FEATURE_NAMES)

_SPELLING = ("allowed", "pattern", "format", "trimmed", "case")


def features(episode: Episode) -> list[float]:
    """`FEATURE_COUNT` numbers from 0 to 1, about the table in view. `FEATURE_NAMES` names them."""
    table, report = episode.table, episode.position.report
    failing: dict[str | None, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for status in report.statuses:
        if status.failing and status.table == table.name:
            column = None if status.kind == "unique" else status.columns[0]
            failing[column][status.kind] = _level(status.failing, len(table))
    here = sum(not status.passed and status.table == table.name for status in report.statuses)
    last = episode.last
    vector = [
        1 - episode.step_count / episode.drop.max_steps,
        episode.position.check_score,
        float(report.under_floor),
        float(last is not None and not (last.effects or last.undo)),
        float(table.name != episode.drop.brief.tables[0].name),
        failing[None]["unique"],
        _level(here, len(report.statuses)),
        _level(report.failing - here, len(report.statuses)),
    ]
    for rule in episode.drop.brief.table(table.name).columns[:MAX_COLUMNS]:
        vector += _of_column(rule, failing[rule.name])
    return vector + [0.0] * (FEATURE_COUNT - len(vector))


def action_mask(episode: Episode) -> list[bool]:
    """For each place of the vector in turn, which choices can have an effect: as `MaskablePPO` takes it.

    It says what is possible, not what is wise.
    """
    table, tables = episode.table, list(episode.position.tables)
    columns = summary_in_view(episode).columns[:MAX_COLUMNS]
    has_nulls = any(column.nulls for column in columns)
    has_text = any(column.type in ("text", "mixed") for column in columns)
    possible = {
        "drop_duplicates": len(set(table.groups(table.columns, table.rows).tolist())) < len(table),
        "drop_missing_rows": has_nulls,
        "fill_missing": has_nulls,
        "normalize_category": has_text,
        "remove_outliers": any(column.type in ("integer", "number", "mixed") for column in columns),
        "select_table": len(tables) > 1,
    }
    others = [place < len(tables) and tables[place] != table.name for place in range(MAX_TABLES)]
    return [
        *(possible.get(action, True) for action in ACTIONS),
        *(place < len(columns) for place in range(MAX_COLUMNS)),
        *[True] * (len(STRATEGIES) + len(TARGETS)),
        # Every place needs a choice, even where no action reads it.
        *(others if any(others) else [place == 0 for place in range(MAX_TABLES)]),
    ]


def _of_column(rule: ColumnRule, failing: dict[str, float]) -> list[float]:
    nulls, mistyped = failing["required"], failing["type"]
    return [
        1.0,
        nulls * (rule.if_missing == "mean"),
        nulls * (rule.if_missing not in ("mean", "drop_row")),
        nulls * (rule.if_missing == "drop_row"),
        *(mistyped * (rule.type == wanted) for wanted in ("integer", "number", "text", "date")),
        max(failing[kind] for kind in _SPELLING),
        # Text fails a range too, and that says nothing new.
        0.0 if mistyped else failing["range"],
        failing["references"],
    ]


def _level(count: int, most: int) -> float:
    """0 for none, else from 0.5 to 1: a single bad row must stand out as clearly as it counts."""
    return 0.5 + count / most / 2 if count else 0.0
