"""A tournament on a real server, hosted over HTTP and played over `/ws`."""

import json
from urllib.parse import urlencode

import httpx
from websockets.asyncio.client import connect

SUBMIT = {"op": "submit"}
TRIM = {"op": "standardize", "column": "name", "method": "trim"}
DEDUPLICATE = {"op": "remove_duplicates"}
PHONE = {"width": 390, "height": 844}
PROJECTOR = {"width": 1920, "height": 1080}

# Servers come and go, so no connection is kept.
_HTTP = httpx.Client(timeout=60, limits=httpx.Limits(max_keepalive_connections=0))


class Contest:
    def __init__(
        self,
        server,
        name="Autumn Open",
        *,
        rounds=1,
        drops=1,
        duration_s=600,
        task="customer_contacts",
        rows=None,
        warmup=None,
        **terms,
    ):
        """With `warmup`, a warm-up with those settings comes before the rounds."""
        self.server = server
        self.tokens = {}
        each = {"task": task, "drops": drops, "duration_s": duration_s, "rows": rows}
        first = [] if warmup is None else [each | {"warmup": True} | warmup]
        created = self._post("/tournaments", {"name": name, "rounds": first + [each] * rounds, **terms})
        self.id, self.join_code = created["id"], created["join_code"]

    @classmethod
    def existing(cls, server, id_):
        """One that was created some other way."""
        contest = cls.__new__(cls)
        contest.server, contest.id, contest.tokens = server, id_, {}
        return contest

    @property
    def path(self):
        return f"/tournaments/{self.id}"

    @property
    def board(self):
        return f"{self.server.url}{self.path}/board"

    def replay(self, **query):
        return f"{self.server.url}{self.path}/replay?{urlencode(query)}"

    def enrol(self, names):
        """Invite them all in one request."""
        invitations = self.host("roster", names=names)["invitations"]
        self.tokens |= {each["name"]: each["token"] for each in invitations}
        return self

    def invite(self, *names):
        for name in names:
            self.tokens[name] = self._post(f"{self.path}/entrants", {"name": name})["token"]
        return self

    def start(self):
        self._post(f"{self.path}/start")
        return self

    def host(self, route, **body):
        return self._post(f"{self.path}/{route}", body)

    def get(self, route, **query):
        return _HTTP.get(f"{self.server.url}{self.path}/{route}", params=query).raise_for_status().json()

    def standings(self):
        return self.get("standings")["standings"]

    async def play(self, name, *actions, **options):
        """Take these steps on the entrant's first unfinished drop, and return the last observation."""
        reset = {"type": "reset", "data": {"tournament": self.id, "token": self.tokens[name], **options}}
        async with connect(f"{self.server.ws_url}/ws") as socket:
            for frame in [reset, *({"type": "step", "data": action} for action in actions)]:
                await socket.send(json.dumps(frame))
                reply = json.loads(await socket.recv())
                assert reply["type"] == "observation", reply
                assert reply["data"]["observation"]["result"]["ok"], reply
        return reply["data"]["observation"]

    def _post(self, path, body=None):
        headers = {"Authorization": f"Bearer {self.server.host_token}"}
        response = _HTTP.post(self.server.url + path, json=body, headers=headers)
        return response.raise_for_status().json()
