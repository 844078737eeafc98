"""Replies that a browser saves as files."""

from starlette.responses import Response

from arena.server.api.bodies import Call
from arena.server.limits.threads import HEAVY, run_cpu_bound
from arena.tournament.spreadsheets import Marks

CSV = "text/csv"
PARQUET = "application/vnd.apache.parquet"


def saved_as(name: str) -> dict[str, str]:
    """The headers for a file's name, which must be made of checked ids and need no quoting."""
    return {"Content-Disposition": f'attachment; filename="{name}"', "X-Content-Type-Options": "nosniff"}


async def marks_file(call: Call, marks: Marks, owner: str) -> Response:
    """The marks of a tournament or series, in the format that the request's path ends in."""
    ending = call.request.url.path.rpartition(".")[2]
    write, media_type = (marks.csv, CSV) if ending == "csv" else (marks.parquet, PARQUET)
    # The host's file has the roster's columns, so no cache may hand it to anyone else.
    headers = saved_as(f"{owner}-standings.{ending}") | {"Cache-Control": "no-store"}
    return Response(await run_cpu_bound(call.caller, HEAVY, write), headers=headers, media_type=media_type)
