"""Episodes in any profile, seen as a client sees them."""

import msgspec

from arena.episode.profiles import PROFILES
from arena.episode.replies import opening_reply
from arena.episode.state import begin
from tests.builders import IDENTITY, Game, drop_of


class Play(Game):
    def __init__(self, drop, profile, feedback="truth"):
        super().__init__(drop, feedback)
        self.episode = begin(drop, PROFILES[profile], feedback)

    @property
    def seen(self):
        """The latest observation, through JSON."""
        reply = self.reply() if self.outcomes else msgspec.json.encode(opening_reply(self.episode, IDENTITY))
        return msgspec.json.decode(reply)["observation"]

    def flat(self, action_type, **fields):
        return self.send({"action_type": action_type, **fields})

    def bench(self, action_type, **params):
        return self.send({"action_type": action_type, "params": params})

    def command(self, text):
        return self.send({"command": text})


def play_of(profile, dirty, truth=None, *, feedback="truth", **drop):
    """`truth` defaults to a table that no action reaches, so that the episode does not end by itself."""
    first = next(iter(dirty))
    truth = truth or {first: ["out of reach"] * len(dirty[first])}
    return Play(drop_of(dirty, truth, **drop), profile, feedback)
