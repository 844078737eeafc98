"""A server's address, however it was written."""

from dataclasses import dataclass
from ipaddress import ip_address
from typing import Self
from urllib.parse import quote, urlsplit

from arena.wire.errors import ArenaError

_IS_SECURE = {"http": False, "ws": False, "https": True, "wss": True}


@dataclass(frozen=True)
class Address:
    secure: bool
    host: str
    root: str

    @classmethod
    def parse(cls, url: str) -> Self:
        """Read an http(s) or ws(s) URL. The scheme, `/ws` and a trailing slash are optional."""
        url = url.strip()
        try:
            parts = urlsplit(url if "://" in url else f"http://{url}")
            host = (parts.hostname or "").encode("idna").decode()
            sound = host and parts.port != 0 and parts.scheme in _IS_SECURE
        except ValueError:
            sound = False
        # The URL is never repeated: it may hold a secret.
        if not sound or " " in url or not url.isprintable():
            raise ArenaError("The server's URL must look like http://localhost:8000 or wss://host/ws.")
        if "@" in parts.netloc or parts.query:
            raise ArenaError("The server's URL takes no user, password or query. Pass a token by itself.")
        path = parts.path.rstrip("/").removesuffix("/ws")
        return cls(_IS_SECURE[parts.scheme], host, parts.netloc + path)

    def http(self, path: str = "") -> str:
        return f"{'https' if self.secure else 'http'}://{self.root}{path}"

    def websocket(self, path: str = "/ws") -> str:
        return f"{'wss' if self.secure else 'ws'}://{self.root}{path}"

    @property
    def is_loopback(self) -> bool:
        """A proxy from the environment cannot reach such a server, so none is used for it."""
        try:
            return ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"


def tournament_path(tournament: str, rest: str = "") -> str:
    return f"/tournaments/{_segment(tournament, 'tournament')}{rest}"


def series_path(series: str, rest: str = "") -> str:
    return f"/series/{_segment(series, 'series')}{rest}"


def _segment(id_: str, kind: str) -> str:
    if not id_.strip("."):
        raise ArenaError(f"Give the id of a {kind}.")
    return quote(id_, safe="")
