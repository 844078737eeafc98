"""Needs verifiers, openenv and uv, in an environment of their own. The model is a script on loopback."""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

pytest.importorskip("verifiers")
pytest.importorskip("uv")

from arena import Local
from tests.servers import environment

CONFIG = Path(__file__).parents[2] / "examples" / "verifiers.toml"
ACTIONS = [
    {"op": "convert_type", "column": "age", "to": "int"},
    {"op": "convert_type", "column": "no such column", "to": "int"},
    {"op": "standardize_format", "column": "salary", "format": "currency"},
    {"op": "submit"},
]


class ScriptedModel(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        turn = sum(message["role"] == "assistant" for message in request["messages"])
        message = {"role": "assistant", "content": json.dumps(ACTIONS[turn])}
        choice = {
            "index": 0,
            "finish_reason": "stop",
            "delta" if request.get("stream") else "message": message,
        }
        usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        reply = {"id": "a", "created": 0, "model": "script", "choices": [choice], "usage": usage}
        if request.get("stream"):
            kind = "text/event-stream"
            body = f"data: {json.dumps(reply | {'object': 'chat.completion.chunk'})}\n\ndata: [DONE]\n\n"
        else:
            kind, body = "application/json", json.dumps(reply | {"object": "chat.completion"})
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())


@pytest.fixture
def model_url():
    with ThreadingHTTPServer(("127.0.0.1", 0), ScriptedModel) as model:
        threading.Thread(target=model.serve_forever).start()
        yield f"http://127.0.0.1:{model.server_port}/v1"
        model.shutdown()


def played_here(seed):
    player = Local()
    player.reset("fix_types", seed=seed)
    return [player.step(action) for action in ACTIONS][-1].observation["grade"]["score"]


def test_rollouts_outlast_a_bad_action_and_are_paid_the_score(server, model_url, tmp_path):
    programs = Path(sys.executable).parent
    command = [programs / "vf-eval", "@", CONFIG, "--model", "script", "--output-dir", tmp_path]
    command += ["--client.base-url", model_url, "--env.taskset.base-url", server.url]
    variables = environment(
        PATH=f"{programs}{os.pathsep}{os.environ['PATH']}", OPENAI_API_KEY="none", UV_PYTHON_DOWNLOADS="never"
    )
    done = subprocess.run(command, env=variables, cwd=tmp_path, capture_output=True, text=True, timeout=240)
    assert done.returncode == 0, done.stdout + done.stderr

    (log,) = tmp_path.rglob("traces.jsonl")
    traces = [trace for line in log.read_text().splitlines() for trace in json.loads(line)["traces"]]
    rewards = [trace["rewards"]["openenv_reward"]["score"] for trace in traces]
    assert sorted(rewards) == pytest.approx(sorted(map(played_here, (0, 1))))
    assert min(rewards) > 0
