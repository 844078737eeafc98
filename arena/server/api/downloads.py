"""Replies that a browser saves as files."""

from collections.abc import AsyncIterator

from starlette.responses import Response

from arena.server.api.bodies import Call
from arena.server.limits.caller import RequestContext
from arena.server.limits.threads import HEAVY, run_cpu_bound
from arena.tournament.spreadsheets import Marks
from arena.wire.errors import ArenaError

CSV = "text/csv"
PARQUET = "application/vnd.apache.parquet"
# Exporting so much is about the work of a light step.
_BYTES_A_STEP = 16_384


def saved_as(name: str) -> dict[str, str]:
    """The headers for a file's name, which must be made of checked ids and need no quoting."""
    return {"Content-Disposition": f'attachment; filename="{name}"', "X-Content-Type-Options": "nosniff"}


async def write_marks(call: Call, marks: Marks) -> bytes:
    """The marks of a tournament or series, in the format that the request's path ends in."""
    return await run_cpu_bound(call.caller, HEAVY, marks.csv if _ending(call) == "csv" else marks.parquet)


def marks_response(call: Call, content: bytes, owner: str) -> Response:
    ending = _ending(call)
    # The host's file has the roster's columns, so no cache may hand it to anyone else.
    headers = saved_as(f"{owner}-standings.{ending}") | {"Cache-Control": "no-store"}
    return Response(content, headers=headers, media_type=CSV if ending == "csv" else PARQUET)


async def paced(caller: RequestContext, pieces: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """The pieces of a record that is read and encoded as it is sent, as fast as the caller's share allows."""
    async for piece in pieces:
        yield piece
        try:
            await caller.take_turn(1 + len(piece) // _BYTES_A_STEP)
        except ArenaError:
            # The reader has left. With the reply begun, a refusal could only be logged as a failure.
            return


def _ending(call: Call) -> str:
    return call.request.url.path.rpartition(".")[2]
