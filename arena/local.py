"""Playing in process, with no server."""

import secrets
from os import PathLike
from pathlib import Path

import msgspec

from arena.client.player import Player
from arena.client.retry import Retries
from arena.client.session import Session
from arena.drops.catalogue import DEFAULT_TASK, Catalogue
from arena.drops.deal import deal
from arena.episode import replies
from arena.episode.episode import Episode, Identity
from arena.episode.practice import settle_terms
from arena.episode.step import step
from arena.wire import frames
from arena.wire.errors import ArenaError


class Local(Player):
    """`Client`'s interface over the engine itself. `tasks` adds a folder of tasks, private ones included.

    Actions and observations pass through the same JSON frames as on a socket, so an agent cannot tell the two
    apart. Only the latest episode is kept. Many players may share one `Catalogue`, given as `tasks`.
    """

    def __init__(self, tasks: str | PathLike[str] | Catalogue | None = None) -> None:
        super().__init__(Session(Retries("the local arena", patience=0)))
        if not isinstance(tasks, Catalogue):
            tasks = Catalogue([] if tasks is None else [Path(tasks)])
        self._catalogue = tasks
        self._current: tuple[Episode, Identity] | None = None

    def _exchange(self, frame: bytes) -> bytes:
        try:
            request: frames.Request = msgspec.json.decode(frame, type=frames.Request)
        except msgspec.DecodeError as error:
            raise ArenaError(f"{str(error).replace('$.data.', '')}.") from None
        return msgspec.json.encode(self._answer(request))

    def _answer(self, request: frames.Request) -> frames.Response:
        if isinstance(request, frames.ResetRequest):
            self._current = self._open(request.data or frames.Reset())
            return frames.ObservationFrame(replies.opening_reply(*self._current))
        assert self._current is not None
        episode, identity = self._current
        if isinstance(request, frames.StepRequest):
            episode, outcome = step(episode, request.data)
            self._current = episode, identity
            return frames.ObservationFrame(replies.step_reply(episode, identity, outcome))
        return frames.StateFrame(replies.state(episode, identity))

    def _open(self, reset: frames.Reset) -> tuple[Episode, Identity]:
        if reset.tournament is not None:
            raise ArenaError("A tournament is played on a server. Use Client(url).")
        if reset.resume not in (None, False):
            if self._current is None or self._current[1].key not in (reset.resume, reset.episode_key):
                raise ArenaError("In process, only the latest episode can be resumed.", "NO_EPISODE")
            return self._current
        terms = settle_terms(reset, self._catalogue, DEFAULT_TASK)
        drop = deal(self._catalogue.get(terms.task), int(terms.seed, 16), terms.rows)
        return terms.begin(drop), Identity(terms.label, secrets.token_urlsafe(24))
