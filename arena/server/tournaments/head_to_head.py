"""Head-to-head matrices grow with the square of the field, so each is computed once and sent in pieces."""

from collections.abc import AsyncIterator, Callable, Sequence
from functools import partial

import msgspec

from arena.server.limits.caller import RequestContext
from arena.server.limits.pool import ProcessPool
from arena.server.limits.threads import HEAVY, run_cpu_bound
from arena.server.runtime.cache import Cache
from arena.server.settings import MIB
from arena.server.tournaments.standings import POOLED_ENTRANTS
from arena.tournament.pairs import Comparison, Pairs, compare_all, scores_by_name
from arena.wire.hosting import Standings
from arena.wire.records import digest

_CELLS_A_PIECE = 30_000
_SMALLEST_WEIGHT = 1000


class Comparisons:
    def __init__(self, pool: ProcessPool) -> None:
        self._pool = pool
        self._pairs: Cache[Pairs] = Cache(128 * MIB, lambda pairs: _SMALLEST_WEIGHT + pairs.size)

    async def of(self, caller: RequestContext, standings: Standings) -> Comparison:
        """Cached by the scores alone, so that no cached one can be out of date."""
        cells = len(standings.standings) * (1 + len(standings.drops))
        scores = await run_cpu_bound(caller, cells, partial(scores_by_name, standings))
        key = await run_cpu_bound(caller, cells, partial(digest, scores))
        pairs = await caller.unless_left(self._pairs.get(key, partial(self._compare, caller, scores)))
        return await run_cpu_bound(caller, cells, partial(Comparison, standings, pairs))

    async def _compare(self, caller: RequestContext, scores: list[list[float]]) -> Pairs:
        if len(scores) >= POOLED_ENTRANTS:
            return await self._pool.run(caller, partial(compare_all, scores))
        return await run_cpu_bound(caller, HEAVY, partial(compare_all, scores))


async def pieces(caller: RequestContext, comparison: Comparison, rows: range) -> AsyncIterator[bytes]:
    """The JSON of a `HeadToHead` whose matrices have these rows."""
    standings, names = comparison.standings, comparison.names
    opening = {"final": standings.final, "provisional": standings.provisional, "names": names}
    yield msgspec.json.encode(opening).removesuffix(b"}")
    rows_a_piece = max(1, _CELLS_A_PIECE // max(1, len(names)))
    matrices = {
        "differences": comparison.differences,
        "wins": comparison.wins,
        "p_values": comparison.p_values,
    }
    for field, read in matrices.items():
        yield f',"{field}":['.encode()
        for start in range(0, len(rows), rows_a_piece):
            some = list(rows[start : start + rows_a_piece])
            piece = await run_cpu_bound(caller, len(some) * len(names), partial(_encode_rows, read, some))
            yield b"," + piece if start else piece
        yield b"]"
    yield b"}"


def _encode_rows(read: Callable[[Sequence[int]], object], rows: Sequence[int]) -> bytes:
    return msgspec.json.encode(read(rows))[1:-1]
