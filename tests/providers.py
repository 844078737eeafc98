"""An OpenAI-compatible endpoint on loopback that says what it is told to: for faults and the wire format."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-test-0123456789abcdef"
HANG_UP = object()


def says(text=None, *calls, usage=True):
    """A completion. Each call is a name and its arguments, as an object or as they are to be written."""
    tool_calls = [
        {
            "id": f"call_{number}",
            "type": "function",
            "function": {"name": name, "arguments": given if isinstance(given, str) else json.dumps(given)},
        }
        for number, (name, given) in enumerate(calls)
    ]
    message = {"role": "assistant", "content": text, "tool_calls": tool_calls or None}
    tokens = {"prompt_tokens": 1000, "completion_tokens": 10} if usage else None
    return 200, {"choices": [{"index": 0, "message": message}], "usage": tokens}


def fails(status, message="Something went wrong.", **headers):
    return status, {"error": {"message": message}}, headers


class Provider(ThreadingHTTPServer):
    """`answer` is given each request. `script(...)` answers in turn, and then repeats its last answer."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.requests = []
        self.keys = set()
        self.script(says("submit"))
        self.env = {
            "API_BASE_URL": f"http://127.0.0.1:{self.server_port}/v1",
            "MODEL_NAME": "tiny",
            "OPENAI_API_KEY": KEY,
            "ENV_URL": "",
            "ARENA_LLM_RETRIES": "0",
        }

    def script(self, *answers):
        left = list(answers)
        self.answer = lambda request: left.pop(0) if len(left) > 1 else left[0]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.keys.add(self.headers["Authorization"])
        if (answer := self.server.answer(request)) is HANG_UP:
            return
        status, document, headers = (*answer, {})[:3]
        body = (document if isinstance(document, str) else json.dumps(document)).encode()
        self.send_response(status)
        for name, value in {
            "Content_Type": "application/json",
            "Content_Length": len(body),
            **headers,
        }.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def serving(monkeypatch):
    """A provider that this process and its children are pointed at."""
    with Provider() as provider:
        threading.Thread(target=provider.serve_forever, args=(0.01,), daemon=True).start()
        for name, value in provider.env.items():
            monkeypatch.setenv(name, value)
        yield provider
        provider.shutdown()
