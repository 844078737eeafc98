"""Hosting a tournament over HTTP."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Self, TypeVar
from urllib.parse import urlencode

import httpx
import msgspec
from msgspec.structs import asdict

from arena.client.address import Address, series_path, tournament_path
from arena.wire import hosted
from arena.wire import hosting as wire
from arena.wire.announcements import Announcement
from arena.wire.entrants import Attendance, Renamed
from arena.wire.errors import ArenaError
from arena.wire.export import Seeds
from arena.wire.frames import Problem
from arena.wire.openenv import Health
from arena.wire.series import SeriesStandings
from arena.wire.warmups import Leaderboard, OwnAttempts

T = TypeVar("T")


class Host:
    """The host's calls. A refusal raises `ArenaError`, and no call is retried: creating twice makes two.

    What is public, and `join`, need no token, and `attempts`, `hand_in` and `program` need an entrant's.
    `timeout` is the longest silence, not the time for a whole reply. It is generous because creating deals
    every drop.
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

    def create(
        self, name: str, rounds: Iterable[wire.RoundSpec | Mapping[str, object]], **settings: object
    ) -> wire.Created:
        """`settings` are the other fields of a `TournamentSpec`, such as `starts_at` and `max_steps`."""
        body = self._request("POST", "/tournaments", name=name, rounds=list(rounds), **settings)
        return self._read(body, wire.Created)

    def invite(self, tournament: str, name: str) -> str:
        """Add an entrant, and return the token that it plays with. The server cannot show it again."""
        return self._post(tournament, "/entrants", wire.Invitation, name=name).token

    def invite_all(
        self, tournament: str, names: Iterable[str], columns: Mapping[str, Sequence[str]] | None = None
    ) -> list[wire.Invitation]:
        """Add all of these entrants or, if one is refused, none.

        `columns` has, by heading, a cell for each name. They go into the marks, and only the host sees them.
        """
        roster = {"names": list(names), "columns": dict(columns or {})}
        return self._post(tournament, "/roster", wire.Invitations, **roster).invitations

    def join(self, tournament: str, name: str, code: str) -> str:
        """Enter by a join code, and return the token to play with."""
        return self._post(tournament, "/join", wire.Invitation, name=name, code=code).token

    def offer_join_code(self, tournament: str) -> str:
        """A new code, which ends any earlier one."""
        return self._post(tournament, "/join-code", wire.JoinCode).join_code

    def withdraw_join_code(self, tournament: str) -> wire.TournamentInfo:
        return self._move(tournament, "/join-code/withdraw")

    def replace_token(self, tournament: str, name: str) -> str:
        return self._post(tournament, "/replace-token", wire.Invitation, name=name).token

    def rename(self, tournament: str, name: str, new_name: str) -> None:
        """Change an entrant's name everywhere in the tournament, and in all of its series."""
        self._post(tournament, "/rename", Renamed, name=name, new_name=new_name)

    def erase_name(self, tournament: str, name: str) -> str:
        """Erase an entrant's name and roster row for good, as `rename` would. Returns what it is called."""
        return self._post(tournament, "/erase-name", Renamed, name=name).name

    def attendance(self, tournament: str, idle_s: float | None = None) -> Attendance:
        """Every entrant, and what it is doing. One is stuck after `idle_s` seconds without a step."""
        return self._read(self._get(tournament_path(tournament, "/entrants"), idle_s=idle_s), Attendance)

    def disqualify(self, tournament: str, name: str, reason: str | None = None) -> wire.TournamentInfo:
        """Stop an entrant's play in this tournament, and take it off the board. All see the `reason`."""
        return self._move(tournament, "/disqualify", name=name, reason=reason)

    def reinstate(self, tournament: str, name: str) -> wire.TournamentInfo:
        return self._move(tournament, "/reinstate", name=name)

    def schedule(self, tournament: str, starts_at: datetime | str | None) -> wire.TournamentInfo:
        return self._move(tournament, "/schedule", starts_at=starts_at)

    def start(self, tournament: str) -> wire.TournamentInfo:
        return self._move(tournament, "/start")

    def pause(self, tournament: str) -> wire.TournamentInfo:
        return self._move(tournament, "/pause")

    def resume(self, tournament: str) -> wire.TournamentInfo:
        return self._move(tournament, "/resume")

    def extend(self, tournament: str, seconds: float) -> wire.TournamentInfo:
        return self._move(tournament, "/extend", seconds=seconds)

    def close_round(self, tournament: str, round_: int | None = None) -> wire.TournamentInfo:
        """End the round in play. Naming it guards against closing the next, which may have just opened."""
        return self._move(tournament, "/close-round", round=round_)

    def reveal(self, tournament: str) -> wire.TournamentInfo:
        return self._move(tournament, "/reveal")

    def cancel(self, tournament: str) -> wire.TournamentInfo:
        return self._move(tournament, "/cancel")

    def announce(self, tournament: str, text: str) -> Announcement:
        """Tell the feed, the board and every waiting player something, in plain text."""
        return self._post(tournament, "/announcements", Announcement, text=text)

    def set_unlisted(self, tournament: str, unlisted: bool = True) -> wire.TournamentInfo:
        """Keep a tournament out of the public list, or put it back. Whoever has its id still sees it."""
        return self._move(tournament, "/listing", unlisted=unlisted)

    def delete(self, tournament: str) -> None:
        """Erase a tournament that is over or cancelled, for good."""
        self._request("DELETE", tournament_path(tournament))

    def delete_series(self, series: str) -> None:
        """Erase a series that has no tournaments left, with its entrants and their tokens."""
        self._request("DELETE", series_path(series))

    def preview(self, tournament: str, amendment: wire.AmendmentSpec) -> wire.Rejudged:
        return self._post(tournament, "/amendments/preview", wire.Rejudged, **asdict(amendment))

    def amend(self, tournament: str, amendment: wire.AmendmentSpec) -> wire.Rejudged:
        return self._post(tournament, "/amendments", wire.Rejudged, **asdict(amendment))

    def tournaments(self) -> list[wire.TournamentInfo]:
        return self._read(self._request("GET", "/tournaments"), wire.TournamentList).tournaments

    def info(self, tournament: str) -> wire.TournamentDetails:
        return self._read(self.fetch(tournament, ""), wire.TournamentDetails)

    def history(self, tournament: str) -> list[wire.Act]:
        return self._read(self.fetch(tournament, "/history"), wire.History).history

    def standings(
        self, tournament: str, *, true: bool = False, amendments: int | None = None
    ) -> wire.Standings:
        """The public board or the `true` one, under all the amendments or the first so many."""
        return self._read(
            self.fetch(tournament, "/standings", true=true, amendments=amendments), wire.Standings
        )

    def leaderboard(self, tournament: str, round_: int | None = None) -> Leaderboard:
        """Of all the warm-ups that have opened, or of one."""
        return self._read(self._get(tournament_path(tournament, "/leaderboard"), round=round_), Leaderboard)

    def attempts(self, tournament: str) -> OwnAttempts:
        """The warm-up attempts of the entrant whose token this was made with."""
        return self._read(self.fetch(tournament, "/attempts"), OwnAttempts)

    def hand_in(self, tournament: str, archive: bytes) -> hosted.OwnProgram:
        """Hand in a zip file that has `agent.toml`, as the entrant whose token this was made with."""
        return self._post(tournament, "/program", hosted.OwnProgram, archive=archive)

    def program(self, tournament: str) -> hosted.OwnProgram:
        """What that entrant has handed in, and its runs."""
        return self._read(self.fetch(tournament, "/program"), hosted.OwnProgram)

    def runs(self, tournament: str, round_: int | None = None, entrant: str | None = None) -> hosted.RunQueue:
        """The programs, and a round's hosted runs. Those of one `entrant` come with their output."""
        found = self._get(tournament_path(tournament, "/runs"), round=round_, entrant=entrant)
        return self._read(found, hosted.RunQueue)

    def new_runner_token(self, name: str) -> str:
        """A token that can only take and report runs. It ends any earlier one of this name."""
        return self._read(self._request("POST", "/runner-tokens", name=name), hosted.RunnerToken).token

    def runner_tokens(self) -> list[str]:
        """Their names."""
        return self._read(self._get("/runner-tokens"), hosted.RunnerTokens).names

    def revoke_runner_token(self, name: str) -> None:
        self._request("POST", "/runner-tokens/revoke", name=name)

    def series_standings(self, series: str, drop_worst: int | None = None) -> SeriesStandings:
        """Each entrant's total without its `drop_worst` lowest results; by default, as planned."""
        return self._read(self.fetch_series(series, "/standings", drop_worst), SeriesStandings)

    def fetch_series(self, series: str, path: str, drop_worst: int | None = None) -> bytes:
        """Any of a series' documents as it is served, such as `/standings.csv`."""
        return self._get(series_path(series, path), drop_worst=drop_worst)

    def head_to_head(self, tournament: str, *, true: bool = False) -> wire.HeadToHead:
        return self._read(self.fetch(tournament, "/head-to-head", true=true), wire.HeadToHead)

    def seeds(self, tournament: str) -> Seeds:
        return self._read(self.fetch(tournament, "/seeds"), Seeds)

    def export(self, tournament: str) -> bytes:
        """The whole record of a tournament that is over."""
        return self.fetch(tournament, "/export")

    def fetch(
        self, tournament: str, path: str, *, true: bool = False, amendments: int | None = None
    ) -> bytes:
        """Any of a tournament's documents as it is served, such as `/standings.csv` or `/episodes.jsonl`."""
        return self._get(
            tournament_path(tournament, path), view="host" if true else None, amendments=amendments
        )

    def upload(self, task: msgspec.Struct) -> wire.TaskInfo:
        """Give the server a loaded task. `arena task upload` does this from its file."""
        return self._read(self._request("POST", "/tasks", **msgspec.to_builtins(task)), wire.TaskInfo)

    def warnings(self) -> list[str]:
        """What went wrong with the server's data in the last week, such as writes that were lost."""
        return list(self._read(self._send("GET", "/health").content, Health).warnings)

    def board_url(self, tournament: str) -> str:
        return self._address.http(tournament_path(tournament, "/board"))

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _move(self, tournament: str, path: str, **document: object) -> wire.TournamentInfo:
        return self._post(tournament, path, wire.TournamentInfo, **document)

    def _post(self, tournament: str, path: str, answer: type[T], /, **document: object) -> T:
        return self._read(self._request("POST", tournament_path(tournament, path), **document), answer)

    def _get(self, path: str, /, **asked: object) -> bytes:
        query = urlencode({name: value for name, value in asked.items() if value is not None})
        return self._request("GET", f"{path}?{query}".rstrip("?"))

    def _request(self, method: str, path: str, /, **document: object) -> bytes:
        response = self._send(method, path, **document)
        if not response.is_success:
            raise self._refusal(response)
        return response.content

    def _send(self, method: str, path: str, /, **document: object) -> httpx.Response:
        try:
            body = msgspec.to_builtins(document) if document else None
            return self._http.request(method, self._address.http(path), json=body)
        except (TypeError, ValueError) as error:
            raise ArenaError(f"The request cannot be sent as JSON: {error}.") from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            reason = str(error).rstrip(".") or type(error).__name__
            raise ArenaError(f"No answer from {self._address.http()}: {reason}.", "UNAVAILABLE") from None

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
