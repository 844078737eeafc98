"""What the first release's client can read. The fixture has the JSON Schemas of its wire types."""

import json
from pathlib import Path

from jsonschema import Draft202012Validator

from tests.wire import SUBMIT, Hosted, events_until_final

WIRE = json.loads((Path(__file__).parents[1] / "fixtures" / "format-1-client" / "wire.json").read_text())


def objections(kind, document):
    validator = Draft202012Validator(WIRE | {"$ref": f"#/$defs/{kind}"})
    return [error.message for error in validator.iter_errors(document)]


async def test_it_reads_every_reply_and_event_of_a_tournament_with_released_features(server):
    hosted = Hosted(
        server, {"drops": 2}, entrants=["a", "b"], join_code=True, frozen_rounds=1, max_cell_edits=3
    )
    async with hosted.feed(since=0) as feed:
        replies = [("TournamentInfo", hosted.do(move)) for move in ("start", "pause", "resume")]
        hosted.tokens["a"] = hosted.do("replace-token", name="a")["token"]
        replies += [("TournamentInfo", hosted.do(move, name="b")) for move in ("disqualify", "reinstate")]
        await hosted.play("a", SUBMIT)
        await hosted.play("a", SUBMIT)
        replies.append(("Problem", (await hosted.play("a"))[0]))
        hosted.do("close-round")
        replies.append(("Rejudged", hosted.do("amendments", kind="void_drop", round=1, drop=1, reason="x")))
        hosted.do("reveal")
        replies += [("FeedEvent", each) for each in await events_until_final(feed)]
    async with hosted.feed() as feed:
        replies += [("FeedEvent", each) for each in await events_until_final(feed)]
    paths = {"TournamentInfo": "", "History": "history", "Standings": "standings", "Seeds": "seeds"}
    replies += [(kind, hosted.public(path).json()) for kind, path in paths.items()]
    assert [(kind, found) for kind, reply in replies if (found := objections(kind, reply))] == []


def test_it_reads_the_list_although_a_tournament_there_has_a_round_that_it_would_refuse(server):
    hosted = Hosted(server, {"warmup": True})
    assert objections("TournamentInfo", hosted.public().json()) != []
    assert objections("TournamentList", hosted.http.get("/tournaments").json()) == []
