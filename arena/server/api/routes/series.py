"""A series: its standings, and deleting it."""

from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace
from starlette.responses import Response

from arena.server.api.auth import is_host
from arena.server.api.bodies import Call
from arena.server.api.downloads import CSV, PARQUET, marks_response, write_marks
from arena.server.api.endpoint import Routes
from arena.server.api.paging import Page
from arena.server.tournaments.standings import pace_reading
from arena.tournament.series import Series
from arena.tournament.spreadsheets import series_marks
from arena.wire.hosting import Deleted
from arena.wire.series import SeriesStandings


class SeriesQuery(Page, frozen=True):
    drop_worst: (
        Annotated[int, Meta(ge=0, description="Leave out so many of each entrant's results")] | None
    ) = None


routes = Routes()


@routes.add("GET /series/{id}/standings", "The totals of a series", access="more_for_host")
async def series_standings(call: Call, query: SeriesQuery) -> SeriesStandings:
    series = await call.services.series.read(call.request.path_params["id"])
    return await _standings(call, series, query)


@routes.add("GET /series/{id}/standings.parquet", "The totals", access="more_for_host", media=(PARQUET,))
@routes.add("GET /series/{id}/standings.csv", "The totals", access="more_for_host", media=(CSV,))
async def series_file(call: Call, query: SeriesQuery) -> Response:
    series = await call.services.series.read(call.request.path_params["id"])
    marks = series_marks(await _standings(call, series, query))
    if is_host(call):
        marks = marks.with_roster({each.person.name: each.person.columns for each in series.members})
    return marks_response(call, await write_marks(call, marks), series.id)


@routes.add("DELETE /series/{id}", "Erase a series that has no tournaments left", access="host")
async def delete_series(call: Call) -> Deleted:
    series = call.request.path_params["id"]
    await call.services.housekeeping.delete_series(series)
    return Deleted(series)


async def _standings(call: Call, series: Series, query: SeriesQuery) -> SeriesStandings:
    await pace_reading(call.caller, len(series.members))
    totals = await call.services.series.standings(series, query.drop_worst, for_host=is_host(call))
    return replace(totals, standings=totals.standings[query.rows])
