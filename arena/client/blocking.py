"""The blocking client."""

from contextlib import ExitStack

from websockets.sync.client import ClientConnection, connect

from arena.client import sockets
from arena.client.address import Address
from arena.client.io_requests import RetryableFailure
from arena.client.loops import Agent, OnAnnouncement, OnDrop, OnWait, TournamentPlay
from arena.client.player import Player
from arena.client.retry import PATIENCE, TIMEOUT, Retries
from arena.client.session import Session, StepResult
from arena.client.silence import SilenceLimit, receive


class Client(Player):
    """A player on a server. It connects when first used, and reconnects and resumes by itself.

    A reply counts as lost after `timeout` seconds in which none of it arrives. The client keeps trying for
    `patience` seconds.
    """

    def __init__(self, url: str, *, timeout: float = TIMEOUT, patience: float = PATIENCE) -> None:
        self._address = Address.parse(url)
        self._timeout = timeout
        self._socket: ClientConnection | None = None
        self._opened = ExitStack()
        super().__init__(Session(Retries(self._address.http(), patience)))

    def play_tournament(
        self,
        agent: Agent,
        tournament: str,
        token: str,
        on_drop: OnDrop | None = None,
        on_wait: OnWait | None = None,
        on_announcement: OnAnnouncement | None = None,
    ) -> list[StepResult]:
        """Play every drop that is still to play, until the tournament is over.

        Each drop's last result goes to `on_drop` and into the list; it is not `done` if a deadline cut the
        drop short. `on_wait` is given the server's reason once for each wait, and `on_announcement` the
        text of each of the host's announcements, as soon as there is nothing to play.
        """
        play = TournamentPlay(self._session, agent, tournament, token, on_drop, on_wait, on_announcement)
        return self._run(play.to_the_end())

    def play_again(
        self, agent: Agent, tournament: str, token: str, on_drop: OnDrop | None = None
    ) -> list[StepResult]:
        """Make one more attempt at each drop of the open warm-up, and return each one's last result.

        Raises `ArenaError` if no warm-up is open, or if its quotas allow no attempt: it says when one is due.
        """
        return self._run(TournamentPlay(self._session, agent, tournament, token, on_drop).again())

    def close(self) -> None:
        super().close()
        self._socket = None
        self._opened.close()

    def _exchange(self, frame: bytes) -> bytes | str | RetryableFailure:
        try:
            if self._socket is None:
                opening = connect(self._address.websocket(), **sockets.options(self._address, self._timeout))
                self._socket = self._opened.enter_context(opening)
                self._silence = SilenceLimit(self._socket.protocol, self._timeout)
            self._socket.send(frame, text=True)
            return receive(self._socket, self._silence)
        except BaseException as failure:
            self.close()
            if not isinstance(failure, sockets.FAILURES):
                raise
            return sockets.retryable_failure(failure, self._address)
