"""SmolLM2-135M-Instruct behind `transformers serve`. Needs transformers[serving], torch and openai."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx
import pytest

from arena.agents.llm import ModelAgent, ModelSettings
from arena.eval import evaluate

transformers = pytest.importorskip("transformers")

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture
def endpoint(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    program, log = Path(sys.executable).with_name("transformers"), tmp_path / "serve.log"
    flags = ["--host", "127.0.0.1", "--port", str(port), "--device", "cpu", "--dtype", "float32"]
    with log.open("wb") as output:
        server = subprocess.Popen(
            [program, "serve", MODEL, *flags],
            stdout=output,
            stderr=output,
            start_new_session=True,
            env={"OMP_NUM_THREADS": "1", **os.environ},
        )
    try:
        deadline = time.monotonic() + 600
        while not answers(f"http://127.0.0.1:{port}/health"):
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.5)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        # The model runs in a child process.
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
        server.wait()


def answers(url):
    with suppress(httpx.TransportError):
        return httpx.get(url, trust_env=False).is_success


def test_real_model_plays_to_a_grade_and_its_tokens_are_counted(endpoint, tmp_path):
    settings = ModelSettings(
        base_url=endpoint, model=MODEL, max_tokens=12, max_calls=2, temperature=0, retries=0
    )
    evaluation = evaluate(
        {"smol": ModelAgent.using(settings)}, ["customer_contacts"], 1, out=tmp_path / "run"
    )
    assert evaluation.final, evaluation.episodes[0].error
    (spent,) = evaluation.spending
    messages = json.loads(next(tmp_path.glob("run/transcripts/*.json")).read_text())["messages"]
    # This model's template takes no tools, so it must have been told the text commands.
    assert "parse_date column=" in messages[0]["content"]
    assert messages[2]["role"] == "assistant" and messages[2]["content"].strip()
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
    assert spent.usage.input_tokens > len(tokenizer.encode(messages[0]["content"] + messages[1]["content"]))
    assert 0 < spent.usage.output_tokens <= 24
