"""Reading a date by the other dates of its column, which settle its order and its century."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import date

from msgspec import Struct

from arena.table.memo import once
from arena.table.values.dates import WrittenDate, is_iso_date, read_date, written_date
from arena.wire.cells import Cell

_YEAR = 365
# A two-digit year takes the century that brings it this near to the column's other dates.
_NEAR = 30 * _YEAR
# With no full year in a column, the two-digit years outside this range show its century.
_DOUBTFUL_YEARS = range(40, 69)
# One order outvotes the other only by this factor. Short of it, the column has two conventions.
_OUTVOTES = 10
# As a first number that never changes, these are likelier a year than a fixed day of each month.
_YEARS_LIKE_DAYS = range(13, 30)


class _Period(Struct, frozen=True):
    """From one day to another, as ordinals."""

    start: float
    end: float

    @classmethod
    def around(cls, days: Sequence[int]) -> "_Period":
        """The span of sorted days, with room for one more like them: the fewer they are, the more room."""
        margin = 31 + (days[-1] - days[0]) * (0.1 + 3 / len(days))
        margin = min(margin, 10 * _YEAR)
        return cls(days[0] - margin, days[-1] + margin)

    def distance(self, day: date) -> float:
        return max(self.start - day.toordinal(), day.toordinal() - self.end, 0)


class DateColumn:
    """Reads the dates of one column.

    `values` are its distinct cells. `day_first` is the order that the caller insists on, if any, and
    `usual_day_first` the one to take where the column shows none. `latest` bounds two-digit years.
    """

    def __init__(
        self,
        values: Iterable[Cell],
        *,
        usual_day_first: bool,
        day_first: bool | None = None,
        latest: date | None = None,
    ) -> None:
        self._usual_day_first = usual_day_first
        self._given_day_first = day_first
        self._latest = latest
        self._iso: list[str] = []
        self._written: list[WrittenDate] = []
        for value in values:
            if is_iso_date(value):
                self._iso.append(str(value))
            elif written := written_date(value):
                self._written.append(written)

    @property
    def has_dates(self) -> bool:
        return bool(self._iso) or any(written.read(True, self._latest) for written in self._written)

    def read(self, cell: Cell, *, serials: bool) -> str | None:
        """The date as ISO text; None if it is no date, or if the column leaves it open which one it is.

        `serials` allows the day numbers of spreadsheets.
        """
        if isinstance(cell, str) and is_iso_date(cell):
            return cell
        written = written_date(cell)
        if written is None:
            return read_date(cell, day_first=False, latest=None, serials=serials)
        found = self._with_short_year(written) if written.has_short_year else self._with_year_last(written)
        return None if found is None else found.isoformat()

    def _with_year_last(self, written: WrittenDate) -> date | None:
        day_first = self._given_day_first
        if day_first is None and written.separator is not None:
            day_first = self._orders.get(written.separator, self._usual_day_first)
        found = written.read(bool(day_first), self._latest)
        if day_first is None and found != written.read(True, self._latest):
            return None
        return found

    def _with_short_year(self, written: WrittenDate) -> date | None:
        year_last = self._in_century(self._with_year_last(written))
        if written.separator is None:
            return year_last
        year_first = self._in_century(written.year_first(self._latest))
        is_year_first = self._year_first.get(written.separator, False)
        if is_year_first is None:
            return year_last if year_last == year_first else None
        chosen, other = (year_first, year_last) if is_year_first else (year_last, year_first)
        if _within(self._usual_period, other) and not _within(self._whole_period, chosen):
            return None
        return chosen

    def _in_century(self, day: date | None) -> date | None:
        """A day whose year had two digits, moved to the century of the column's other dates."""
        period = self._century_period
        if day is None or period is None or self._latest is not None:
            return day
        candidates = [day]
        for years in (-100, 100, -200):
            with suppress(ValueError):
                candidates.append(day.replace(year=day.year + years))
        nearest = min(candidates, key=period.distance)
        if period.distance(nearest) <= _NEAR:
            return nearest
        return day if day.toordinal() < period.start else None

    @once
    def _orders(self) -> dict[str, bool | None]:
        """Whether each separator's dates are day first; None if they are both. No evidence, no entry."""
        votes: dict[str, list[bool]] = {}
        for written in self._written:
            if written.separator is None:
                continue
            if written.has_short_year and self._year_first[written.separator] is not False:
                continue
            own = votes.setdefault(written.separator, [])
            if (written.day_first() is None) != (written.month_first() is None):
                own.append(written.month_first() is None)
        everyone = [vote for own in votes.values() for vote in own]
        if not everyone:
            return {}
        return {separator: _outcome(own or everyone) for separator, own in votes.items()}

    @once
    def _year_first(self) -> dict[str, bool | None]:
        """Whether each separator's dates with two-digit years start with the year; None if that is open."""
        groups: dict[str, list[WrittenDate]] = defaultdict(list)
        for written in self._written:
            if written.separator is not None and written.has_short_year:
                groups[written.separator].append(written)
        judge = self._year_first_by_period if self._full_days else self._year_first_by_form
        return {separator: judge(group) for separator, group in groups.items()}

    def _year_first_by_period(self, group: list[WrittenDate]) -> bool | None:
        """The order that puts more of the dates among those whose year is written in full."""
        year_first = day_first = month_first = either = 0
        for written in group:
            by_day, by_month = self._is_usual(written.day_first), self._is_usual(written.month_first)
            year_first += self._is_usual(written.year_first)
            day_first += by_day
            month_first += by_month
            either += by_day or by_month
        if any(each.separator == group[0].separator and not each.has_short_year for each in self._written):
            return False
        if year_first != either or not year_first:
            return year_first > either
        # On a tie, only the order that was to be expected anyway is believed.
        expected = self._usual_day_first if self._given_day_first is None else self._given_day_first
        return False if (day_first if expected else month_first) == either else None

    def _year_first_by_form(self, group: list[WrittenDate]) -> bool | None:
        if not all(written.year_first() for written in group):
            return False
        if 2 * sum(written.read(True) is None for written in group) > len(group):
            return True
        firsts, lasts = {int(each.first) for each in group}, {each.year for each in group}
        steady = len(firsts) <= 2 and len(lasts) > 2 * len(firsts) and firsts.issubset(_YEARS_LIKE_DAYS)
        return None if steady and self._given_day_first is None else False

    def _is_usual(self, reading: Callable[[date | None], date | None]) -> bool:
        return _within(self._usual_period, self._in_century(reading(self._latest)))

    @once
    def _full_days(self) -> list[int]:
        """The column's dates whose year is written in full, in order."""
        days = [date.fromisoformat(text).toordinal() for text in self._iso]
        for written in self._written:
            if not written.has_short_year and (day := written.read(self._usual_day_first)):
                days.append(day.toordinal())
        return sorted(days)

    @once
    def _whole_period(self) -> _Period | None:
        return _Period.around(self._full_days) if self._full_days else None

    @once
    def _usual_period(self) -> _Period | None:
        """Without the outermost twentieth at each end, where stand-ins such as 9999-12-31 lie."""
        days = self._full_days
        outer = len(days) // 20
        return _Period.around(days[outer : len(days) - outer]) if days else None

    @once
    def _century_period(self) -> _Period | None:
        if self._usual_period is not None:
            return self._usual_period
        days = []
        for written in self._written:
            if self._year_first.get(written.separator or "", False) is not False:
                continue
            if int(written.year) not in _DOUBTFUL_YEARS and (day := written.read(True)):
                days.append(day.toordinal())
        return _Period(min(days), max(days)) if days else None


def _within(period: _Period | None, day: date | None) -> bool:
    return period is not None and day is not None and period.distance(day) == 0


def _outcome(votes: list[bool]) -> bool | None:
    ayes = sum(votes)
    noes = len(votes) - ayes
    if min(ayes, noes) * _OUTVOTES > max(ayes, noes):
        return None
    return ayes > noes
