import asyncio
import json
import random
import re

import pytest

from arena.tournament.audit import audit
from arena.tournament.export import checksum, episode_digest
from arena.wire.errors import ArenaError
from arena.wire.records import digest
from tests.wire import DEDUPLICATE, PARSE_DATES, SUBMIT, Hosted

DAY = 86_400
SET_NAME = {"op": "set_cells", "cells": [[0, "name", "Ann Other"]]}


@pytest.fixture(scope="module")
def export(server):
    """A tournament with limits, a refused step, an undo, a disqualification and both kinds of amendment."""
    hosted = Hosted(server, {"drops": 2, "rows": 40}, entrants=["a", "b", "cheat"], max_cell_edits=1).start()

    async def play():
        await hosted.play(
            "a", PARSE_DATES, SET_NAME, SET_NAME, {"op": "view"}, DEDUPLICATE, {"op": "undo"}, SUBMIT
        )
        await hosted.play("a", DEDUPLICATE)
        await hosted.play("b")
        await hosted.play("cheat", PARSE_DATES, DEDUPLICATE)

    asyncio.run(play())
    hosted.do("close-round")
    hosted.do("disqualify", name="cheat")
    hosted.do("amendments", kind="correct_truth", round=1, drop=1, reason="Renamed", cells=SET_NAME["cells"])
    hosted.do("amendments", kind="void_drop", round=1, drop=2, reason="Leaked")
    return hosted.public("export").content


def altered(export, path, change):
    document = holder = json.loads(export)
    *way, last = path
    for key in way:
        holder = holder[key]
    holder[last] = change(holder[last])
    return document


def forged(document):
    """With a checksum that fits, as one who knows the format would leave it."""
    head = {key: value for key, value in document.items() if key not in ("drops", "episodes", "checksum")}
    episodes = [
        episode_digest(json.dumps(each).encode(), document["format"]) for each in document["episodes"]
    ]
    total = checksum(head, list(map(digest, document["drops"])), episodes)
    return json.dumps(document | {"checksum": total}).encode()


def test_export_passes_however_it_is_laid_out(export):
    verdict = audit(export, promised=json.loads(export)["plan"]["commitment"])
    assert (verdict.mismatches, verdict.replayed, verdict.episodes, verdict.steps) == ([], "actions", 4, 10)
    assert audit(json.dumps(json.loads(export), indent=2, sort_keys=True).encode()) == verdict


def test_export_of_another_engine_is_replayed_by_its_effects(export):
    older = forged(altered(export, ["engines"], lambda _: ["clean-arena 0.1"]))
    assert (audit(older).ok, audit(older).replayed) == (True, "effects")
    assert audit(older, execute=True).replayed == "actions"


def on_another_sqlite(export):
    return forged(altered(export, ["engines", 0], lambda name: re.sub(r"sqlite \S+", "sqlite 3.35.0", name)))


def test_export_with_no_sql_is_executed_whatever_its_version_of_sqlite(export):
    verdict = audit(on_another_sqlite(export))
    assert (verdict.ok, verdict.replayed) == (True, "actions")


async def test_export_with_sql_is_executed_only_on_its_own_version_of_sqlite(server):
    hosted = Hosted(server, {"rows": 40}, entrants=["a"]).start()
    await hosted.play("a", {"op": "sql", "query": "SELECT 1"})
    hosted.do("close-round")
    export = hosted.public("export").content
    assert (audit(export).replayed, audit(on_another_sqlite(export)).replayed) == ("actions", "effects")


STEP = ["episodes", 0, "steps"]
FORGERIES = {
    "effect": ([*STEP, 1, "effects", 0, "values"], lambda _: ["Someone Else"], "round 1, drop 1"),
    "effect that fits nothing": ([*STEP, 1, "effects", 0, "rows"], lambda _: [10**6], "step 2"),
    "reward": ([*STEP, 0, "reward"], lambda reward: reward + 1e-6, "reward"),
    "step after the end": (STEP, lambda steps: [*steps, steps[3]], "over"),
    "edit over the cap": (STEP, lambda steps: [steps[0], steps[1], *steps[1:]], "step 3"),
    "truth": (["drops", 0, "tables", 0, "columns", 1, "truth", 5], lambda _: "Other", "committed"),
    "seed": (["drops", 1, "seed"], lambda _: "0" * 32, "committed"),
    "limit": (["plan", "rounds", 0, "max_cell_edits"], lambda _: 5, "committed"),
    "grade": (["episodes", 0, "grade", "score"], lambda score: score + 1e-6, "grade.score"),
    "first grade": (["episodes", 0, "first_grade", "errors_now"], lambda count: count + 1, "first_grade"),
    "score": (["standings", "standings", 1, "score"], lambda score: score + 1e-6, "[1].score"),
    "rank": (["standings", "standings", 1, "rank"], lambda rank: rank + 1, "[1].rank"),
    "corrected cell": (["amendments", 0, "spec", "cells", 0, 2], lambda _: "Other", "amended results"),
    "amended result": (["amendments", 0, "results", 0, "grade", "f1"], lambda _: 0.999, "amended results"),
    "voided drop": (["amendments", 1, "spec", "drop"], lambda _: 1, "counts"),
    "lost amendment": (["amendments"], lambda amendments: amendments[:1], "amendments"),
    "lost episode": (["episodes"], lambda episodes: episodes[1:], "amended results"),
    "second attempt": (["episodes"], lambda episodes: [*episodes, episodes[0]], "two attempts"),
    "lost ruling": (
        ["history"],
        lambda acts: [act for act in acts if act["change"] != "disqualified"],
        "counts",
    ),
    "time": ([*STEP, 0, "at"], lambda at: at - 3600, "outside its round"),
    "name": (["name_hashes", 0, "salt"], lambda _: "0" * 32, "not the one that was hashed"),
    "phase": (["phase"], lambda _: "frozen", "phase"),
}


@pytest.mark.parametrize("engines", [None, ["clean-arena 0.1"]], ids=["actions", "effects"])
@pytest.mark.parametrize("forgery", FORGERIES)
def test_one_alteration_is_found_by_the_replay_even_under_a_fitting_checksum(export, forgery, engines):
    path, change, hint = FORGERIES[forgery]
    document = altered(export, path, change)
    verdict = audit(forged(document | {"engines": engines or document["engines"]}))
    assert not verdict.ok and hint in " ".join(verdict.mismatches)


def test_altered_action_is_found_by_executing_it(export):
    document = altered(export, [*STEP, 0, "action", "column"], lambda _: "name")
    assert "step 1" in audit(forged(document)).mismatches[0]


def leaves(value, path=()):
    if not isinstance(value, dict | list):
        yield path
        return
    for key, child in value.items() if isinstance(value, dict) else enumerate(value):
        yield from leaves(child, (*path, key))


def test_any_altered_value_fails_without_a_traceback(export):
    by_kind = {
        tuple(key for key in path if isinstance(key, str)): path for path in leaves(json.loads(export))
    }
    rng = random.Random(0)
    for path in rng.sample(sorted(by_kind.values(), key=str), 60):
        document = altered(
            export, path, lambda old: f"{old}x" if isinstance(old, str) else 10**6 - (old or 0) + 1
        )
        try:
            verdict = audit(json.dumps(document).encode())
        except ArenaError:
            continue
        assert not verdict.ok, path


def test_other_commitment_than_was_promised_fails(export):
    verdict = audit(export, promised="0" * 64)
    assert ("promised" in verdict.mismatches[0], verdict.replayed) == (True, "nothing")


@pytest.mark.parametrize(
    "spoil", [lambda file: file[:-40], lambda _: b"", lambda _: b"[]", lambda _: b"\xff"]
)
def test_file_that_is_no_whole_export_is_refused(export, spoil):
    with pytest.raises(ArenaError, match="not a whole export"):
        audit(spoil(export))


def test_later_format_is_refused():
    with pytest.raises(ArenaError, match="format is 3"):
        audit(b'{"format": 3}')


async def test_cancelled_tournament_is_audited_as_far_as_it_came(server):
    hosted = Hosted(server, {}, {}, entrants=["a"]).start()
    await hosted.play("a", PARSE_DATES)
    hosted.do("cancel")
    verdict = audit(hosted.get("export").content)
    assert (verdict.mismatches, verdict.phase, verdict.steps) == ([], "cancelled", 1)


@pytest.fixture(scope="module")
def warmup_export(timed_server):
    """Three attempts in two days under a cap on edits, and then a round that counts."""
    warmup = {"warmup": True, "attempts": 3, "attempts_per_day": 2, "duration_s": 3 * DAY, "rows": 40}
    hosted = Hosted(timed_server, warmup, {"rows": 40}, entrants=["a"], max_edits=1).start()

    async def play():
        await hosted.play("a", SET_NAME, SUBMIT)
        await hosted.play("a", SUBMIT, again=True)
        timed_server.clock.advance(DAY)
        await hosted.play("a", SET_NAME, again=True)
        hosted.do("close-round")
        await hosted.play("a", SUBMIT)

    asyncio.run(play())
    return hosted.public("export").content


WARMUP_FORGERIES = {
    "lost attempt": (["episodes"], lambda episodes: episodes[1:], "without a gap"),
    "extra attempt": (["episodes"], lambda episodes: [*episodes, episodes[2] | {"attempt": 4}], "`attempts`"),
    "early attempt": (["episodes", 2, "started_at"], lambda at: at - 1, "`attempts_per_day`"),
    "warm-up that counts": (["episodes", 0, "counts"], lambda _: True, "counts"),
    "best score": (["leaderboard", "standings", 0, "score"], lambda _: 0.5, "leaderboard"),
    "free edit": ([*STEP, 0, "edits"], lambda _: 0, "edits"),
}


@pytest.mark.parametrize("engines", [None, ["clean-arena 0.1"]], ids=["actions", "effects"])
@pytest.mark.parametrize("forgery", WARMUP_FORGERIES)
def test_warmup_is_audited_with_its_quotas_and_its_leaderboard(warmup_export, forgery, engines):
    assert audit(warmup_export).mismatches == []
    path, change, hint = WARMUP_FORGERIES[forgery]
    document = altered(warmup_export, path, change)
    verdict = audit(forged(document | {"engines": engines or document["engines"]}))
    assert hint in " ".join(verdict.mismatches)


def test_other_checksum_than_was_published_fails(export):
    assert audit(export, published=json.loads(export)["checksum"]).ok
    assert "published" in audit(export, published="0" * 64).mismatches[0]
