"""The wire as a program in any language would use it: plain frames and plain HTTP, without our client."""

import asyncio
import base64
import json

import httpx
from websockets.asyncio.client import connect

SUBMIT = {"op": "submit"}
TRIM_NAMES = {"op": "standardize", "column": "name", "method": "trim"}
CASE_NAMES = {"op": "standardize", "column": "name", "method": "name"}
DEDUPLICATE = {"op": "remove_duplicates", "columns": ["id"]}
PARSE_DATES = {"op": "parse_date", "column": "signup_date"}
# Loading the certificates takes longer than most tests do.
_TLS = httpx.create_ssl_context()


class Line:
    """One connection to `/ws`. Each call returns the `data` of the reply."""

    def __init__(self, server):
        self._url = f"{server.ws_url}/ws"

    async def __aenter__(self):
        self.socket = await connect(self._url, max_size=2**20, proxy=None)
        return self

    async def __aexit__(self, *_):
        await self.socket.close()

    async def raw(self, frame):
        await self.socket.send(frame)
        return await asyncio.wait_for(self.socket.recv(), 60)

    async def send(self, kind, data=None):
        return json.loads(await self.raw(json.dumps({"type": kind, "data": data})))["data"]

    async def reset(self, **fields):
        return await self.send("reset", {"profile": "native"} | fields)

    async def step(self, action, **extra):
        return await self.send("step", action | extra)


class Hosted:
    """A new tournament, and its host's calls."""

    def __init__(self, server, *rounds, entrants=(), **settings):
        self.server = server
        self.http = httpx.Client(
            base_url=server.url, headers=bearer(server.host_token), timeout=60, verify=_TLS
        )
        rounds = [{"task": "customer_contacts", "drops": 1, "duration_s": 600} | r for r in rounds or [{}]]
        created = self.http.post("/tournaments", json={"name": "Test", "rounds": rounds} | settings)
        assert created.is_success, created.text
        self.id, self.commitment = created.json()["id"], created.json()["commitment"]
        self.join_code = created.json()["join_code"]
        self.tokens = {name: self.post("entrants", name=name).json()["token"] for name in entrants}

    def post(self, action, **body):
        return self.http.post(f"/tournaments/{self.id}/{action}", json=body)

    def do(self, action, **body):
        response = self.post(action, **body)
        assert response.is_success, response.text
        return response.json()

    def get(self, path="", **query):
        """As the host."""
        return self.http.get(f"/tournaments/{self.id}/{path}".rstrip("/"), params=query)

    def public(self, path="", **query):
        request = self.http.build_request("GET", f"/tournaments/{self.id}/{path}".rstrip("/"), params=query)
        del request.headers["Authorization"]
        return self.http.send(request)

    async def play(self, name, *actions, **fields):
        """The replies to a reset and to each action, on a connection of their own."""
        async with Line(self.server) as line:
            return [await line.reset(**self.entry(name, **fields))] + [
                await line.step(each) for each in actions
            ]

    def start(self):
        self.post("start").raise_for_status()
        return self

    def entry(self, name, **fields):
        return {"tournament": self.id, "token": self.tokens[name]} | fields

    def standings(self):
        return self.public("standings").json()

    def rows(self):
        return {row["name"]: row for row in self.standings()["standings"]}

    def feed(self, since=None):
        query = "" if since is None else f"?since={since}"
        return connect(f"{self.server.ws_url}/tournaments/{self.id}/feed{query}", proxy=None)

    async def until(self, **fields):
        """Wait for the server to bring the tournament to, say, `phase="open", round=2`."""
        async with asyncio.timeout(60):
            while not fields.items() <= self.public().json().items():  # noqa: ASYNC110
                await asyncio.sleep(0.02)

    async def until_final(self):
        async with asyncio.timeout(60):
            while not self.standings()["final"]:  # noqa: ASYNC110
                await asyncio.sleep(0.05)


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


async def next_event(feed):
    return json.loads(await asyncio.wait_for(feed.recv(), 60))


async def events_until_final(feed):
    events = [await next_event(feed)]
    while not events[-1].get("standings", {}).get("final"):
        events.append(await next_event(feed))
    return events


def uploaded(name, text):
    """A file as the console sends it."""
    return {"name": name, "content": base64.b64encode(text.encode()).decode()}


def import_shops(server, task, rows):
    """Give the server a private task of so many records, each with an id of its own and one error."""
    dirty, truth = (
        "id,city\n" + "".join(f"{task}{n},{city}\n" for n in range(rows)) for city in ("leeds", "Leeds")
    )
    body = {"id": task, "file": uploaded("dirty.csv", dirty), "truth": uploaded("truth.csv", truth)}
    response = httpx.post(
        f"{server.url}/tasks/import", json=body, headers=bearer(server.host_token), timeout=60, verify=_TLS
    )
    assert response.is_success, response.text
    return response.json()
