"""What a runner sends after its report has gone wrong."""

import json

import httpx
import pytest

from arena.runner.service import Runner, RunnerClient
from arena.wire.hosted import RunRecord, RunReport

EDITS = [{"op": "drop_rows", "rows": [1]}]
PROBLEM = {"code": "VALIDATION_ERROR", "message": "No."}


@pytest.mark.parametrize(
    ("first_answer", "failure", "edits"),
    [
        (httpx.Response(408, json=PROBLEM), None, EDITS),
        (httpx.Response(200, text="<h1>Back soon</h1>"), None, EDITS),
        (httpx.Response(413, text="<h1>A proxy's limit</h1>"), None, EDITS),
        (httpx.Response(413, json=PROBLEM), "refused", []),
        (httpx.Response(422, json=PROBLEM), "refused", []),
    ],
)
def test_edits_are_given_up_only_if_the_arena_refuses_them(monkeypatch, first_answer, failure, edits):
    answers, sent = [first_answer, httpx.Response(200, json={"counted": True})], []

    def answer(_, request):
        sent.append(json.loads(request.content))
        return answers.pop(0)

    monkeypatch.setattr(httpx.HTTPTransport, "handle_request", answer)
    record = RunRecord(program="0" * 64, seconds=1, memory_mib=1)
    with RunnerClient("http://arena.invalid", "token") as server:
        assert Runner(server, None, "one", print)._report(RunReport(id="id", record=record, edits=EDITS))
    assert (sent[1]["record"].get("failure"), sent[1]["edits"]) == (failure, edits)
