"""Reading a whole table into a DataFrame and applying one, by ordinary steps: the same for every shell."""

from typing import TYPE_CHECKING, Any

from arena.client.io_requests import Script
from arena.client.session import Session, StepResult
from arena.wire.errors import ArenaError, unknown
from arena.wire.observation import Action

if TYPE_CHECKING:
    from pandas import DataFrame

    # Imported where it is used: it loads NumPy, which a plain client should not wait for.
    from arena.client.dataframes import Viewed


class Tables:
    """Remembers each table that it has read until some other step is taken, since reading uses steps."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._viewed: dict[str, Viewed] = {}
        self._as_of: StepResult | None = None

    def dataframe(self, table: str | None) -> Script["DataFrame"]:
        from arena.client.dataframes import require_pandas, to_frame

        require_pandas()
        return to_frame((yield from self._view(self._name(table))))

    def apply(self, frame: "DataFrame", table: str | None) -> Script[StepResult]:
        from arena.client.dataframes import to_actions

        if not hasattr(frame, "columns") or not hasattr(frame, "attrs"):
            raise ArenaError(f"apply() takes a pandas DataFrame, not {type(frame).__name__}.")
        name = self._name(table or frame.attrs.get("table"))
        actions = to_actions((yield from self._view(name)), frame)
        seen = self._session.latest.observation
        if len(actions) > (left := seen["max_steps"] - seen["step_count"]):
            raise ArenaError(f"Steps left: {left}. Applying this frame takes {len(actions)}.")
        for action in actions:
            self._viewed.pop(name, None)
            # Some profiles end the episode as soon as its checks pass.
            if (yield from self._take(action)).done:
                break
        return self._session.latest

    def _name(self, table: str | None) -> str:
        names: list[str] = [each["name"] for each in self._session.latest.observation["tables"]]
        if table is None and len(names) > 1:
            raise ArenaError(f"Say which table you mean: one of {', '.join(names)}.")
        if table is not None and table not in names:
            raise ArenaError(unknown("table", table, names))
        return table or names[0]

    def _view(self, name: str) -> Script["Viewed"]:
        from arena.client.dataframes import view_pages

        if self._as_of is not self._session.latest:
            self._viewed.clear()
        if name not in self._viewed:
            self._viewed[name] = yield from view_pages(name, self._page)
        return self._viewed[name]

    def _page(self, action: Action) -> Script[dict[str, Any]]:
        page: dict[str, Any] = (yield from self._take(action)).observation["result"]
        return page

    def _take(self, action: Action) -> Script[StepResult]:
        # A step whose answer never comes may have been applied.
        self._as_of = None
        result = self._as_of = yield from self._session.step(action)
        if not result.observation["result"]["ok"]:
            raise ArenaError(f"{action['op']} was refused: {result.observation['result']['message']}")
        return result
