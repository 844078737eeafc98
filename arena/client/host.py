"""Hosting a tournament over HTTP."""

from collections.abc import Iterable, Mapping
from typing import Self, TypeVar

import httpx
import msgspec

from arena.client.address import Address, tournament_path
from arena.wire.errors import ArenaError
from arena.wire.frames import Problem
from arena.wire.hosting import Created, Invitation, RoundSpec, Standings, TournamentInfo

T = TypeVar("T")


class Host:
    """The host's calls. A refusal raises `ArenaError`, and no call is retried: creating twice makes two.

    `info` and `standings` need no token. `timeout` is generous because creating deals every drop.
    """

    def __init__(self, url: str, token: str | None = None, *, timeout: float = 300.0) -> None:
        self._address = Address.parse(url)
        token = (token or "").strip()
        if not token.isprintable():
            raise ArenaError("The host token holds a control character.", "UNAUTHORIZED")
        self._http = httpx.Client(
            headers={b"Authorization": f"Bearer {token}".encode()} if token else None,
            timeout=httpx.Timeout(timeout, connect=min(timeout, 10.0)),
            trust_env=not self._address.is_loopback,
        )

    def create(self, name: str, rounds: Iterable[RoundSpec | Mapping[str, object]]) -> Created:
        return self._read(self._request("POST", "/tournaments", name=name, rounds=list(rounds)), Created)

    def invite(self, tournament: str, name: str) -> str:
        """Add an entrant, and return the token that it plays with. The server cannot show it again."""
        body = self._request("POST", tournament_path(tournament, "/entrants"), name=name)
        return self._read(body, Invitation).token

    def start(self, tournament: str) -> None:
        self._request("POST", tournament_path(tournament, "/start"))

    def info(self, tournament: str) -> TournamentInfo:
        return self._read(self._request("GET", tournament_path(tournament)), TournamentInfo)

    def standings(self, tournament: str) -> Standings:
        return self._read(self._request("GET", tournament_path(tournament, "/standings")), Standings)

    def export(self, tournament: str) -> bytes:
        """The whole record of a tournament that is over."""
        return self._request("GET", tournament_path(tournament, "/export"))

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _request(self, method: str, path: str, **document: object) -> bytes:
        try:
            body = msgspec.to_builtins(document) if document else None
            response = self._http.request(method, self._address.http(path), json=body)
        except (TypeError, ValueError) as error:
            raise ArenaError(f"The request cannot be sent as JSON: {error}.") from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            reason = str(error).rstrip(".") or type(error).__name__
            raise ArenaError(f"No answer from {self._address.http()}: {reason}.", "UNAVAILABLE") from None
        if not response.is_success:
            raise self._refusal(response)
        return response.content

    def _refusal(self, response: httpx.Response) -> ArenaError:
        try:
            problem = msgspec.json.decode(response.content, type=Problem)
        except msgspec.DecodeError:
            message = f"{self._address.http()} answered HTTP {response.status_code}. Is an arena there?"
            return ArenaError(message, "UNAVAILABLE")
        return ArenaError(problem.message, problem.code)

    def _read(self, body: bytes, kind: type[T]) -> T:
        try:
            return msgspec.json.decode(body, type=kind)
        except msgspec.DecodeError:
            raise ArenaError(f"{self._address.http()} does not answer as an arena does.") from None
