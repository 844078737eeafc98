"""Playing in process, with no server."""

import secrets
from collections import OrderedDict
from os import PathLike
from pathlib import Path

import msgspec
from msgspec import Struct

from arena.client.player import Player
from arena.client.retry import Retries
from arena.client.session import Session
from arena.drops.deal import deal
from arena.drops.tasks.catalogue import DEFAULT_TASK, Catalogue
from arena.episode import replies
from arena.episode.reset import (
    Enter,
    Fork,
    New,
    ResetKind,
    Resume,
    fork_point,
    new_label,
    parse_reset,
    resolve_terms,
)
from arena.episode.state import Episode, Identity
from arena.episode.step import step
from arena.wire import frames
from arena.wire.errors import ArenaError

_KEPT_CELLS = 1_000_000


class _Game(Struct, frozen=True):
    """An episode after each of its steps. They share their columns, so keeping them all costs little."""

    identity: Identity
    states: list[Episode]


class Local(Player):
    """`Client`'s interface over the engine itself. `tasks` adds a folder of tasks, private ones included.

    Actions and observations pass through the same JSON frames as on a socket, so an agent cannot tell the two
    apart. The latest episodes can be resumed and forked. Many players may share a `Catalogue` as `tasks`.
    """

    def __init__(self, tasks: str | PathLike[str] | Catalogue | None = None) -> None:
        super().__init__(Session(Retries("the local arena", patience=0)))
        if not isinstance(tasks, Catalogue):
            tasks = Catalogue([] if tasks is None else [Path(tasks)])
        self._catalogue = tasks
        self._cells = 0
        self._games: OrderedDict[str, _Game] = OrderedDict()
        self._current: _Game | None = None

    def _exchange(self, frame: bytes) -> bytes:
        try:
            request: frames.Request = msgspec.json.decode(frame, type=frames.Request)
        except msgspec.DecodeError as error:
            raise ArenaError(f"{str(error).replace('$.data.', '')}.") from None
        return msgspec.json.encode(self._answer(request))

    def _answer(self, request: frames.Request) -> frames.Response:
        if isinstance(request, frames.ResetRequest):
            game = self._current = self._open(parse_reset(request.data or frames.Reset()))
            return frames.ObservationFrame(replies.opening_reply(game.states[-1], game.identity))
        assert self._current is not None
        identity, states = self._current.identity, self._current.states
        if isinstance(request, frames.StepRequest):
            episode, outcome = step(states[-1], request.data)
            if outcome.entry is not None:
                states.append(episode)
            return frames.ObservationFrame(replies.step_reply(episode, identity, outcome))
        return frames.StateFrame(replies.state(states[-1], identity))

    def _open(self, asked: ResetKind) -> _Game:
        match asked:
            case New():
                terms = resolve_terms(asked, self._catalogue, DEFAULT_TASK)
                drop = deal(self._catalogue.get(terms.task), int(terms.seed, 16), terms.rows)
                return self._keep(terms.label, [terms.begin(drop)])
            case Resume():
                return self._find(asked.key)
            case Fork():
                states = self._find(asked.key).states
                steps = fork_point(asked.at, len(states) - 1)
                return self._keep(new_label(asked.label), states[: steps + 1])
            case Enter():
                raise ArenaError("A tournament is played on a server. Use Client(url).")

    def _find(self, key: str) -> _Game:
        if key not in self._games:
            raise ArenaError("This player has no such episode: it keeps only its latest ones.", "NO_EPISODE")
        self._games.move_to_end(key)
        return self._games[key]

    def _keep(self, label: str, states: list[Episode]) -> _Game:
        while self._cells > _KEPT_CELLS and len(self._games) > 1:
            self._cells -= _weight(self._games.popitem(last=False)[1])
        game = _Game(Identity(label, secrets.token_urlsafe(24)), states)
        self._games[game.identity.key] = game
        self._cells += _weight(game)
        return game


def _weight(game: _Game) -> int:
    """Its cells, and about as many as take the memory that any episode does."""
    return game.states[0].drop.size + 1000
