import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

import nestling

TOOLS = Path(nestling.__file__).parent / "examples" / "tools.json"


class Stub(HTTPServer):
    """An OpenAI-compatible server on loopback. It gives its `answers` in turn, and then the last one again.

    An answer is a list of rows, a message's text, (status, body, *headers), or a function of the request.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.answers, self.requests, self.keys = [], [], []

    def answer(self, request):
        answer = self.answers[min(len(self.requests), len(self.answers) - 1)]
        self.requests.append(request)
        answer = answer(request) if callable(answer) else answer
        if isinstance(answer, tuple):
            return answer
        message = {"content": json.dumps({"examples": answer}) if isinstance(answer, list) else answer}
        return 200, {
            "choices": [{"message": message}],
            "usage": {"prompt_tokens": 700, "completion_tokens": 30},
        }


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.keys.append(self.headers["Authorization"])
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status, body, *headers = self.server.answer(request | {"path": self.path})
        self.send_response(status)
        for header in [("Content-Type", "application/json"), ("Retry-After-Ms", "1"), *headers]:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def stub():
    with Stub() as server:
        threading.Thread(target=server.serve_forever, args=(0.002,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def generate(run, stub, tmp_path, monkeypatch):
    """Runs the command on the demo's tools, and gives its status, the rows of out.jsonl, and what it said."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)

    def generate(*flags, url=stub.url, tools=TOOLS):
        status, printed, said = run(
            "generate", tools, "-o", "out.jsonl", "--url", url, "--llm", "large", *flags
        )
        lines = Path("out.jsonl").read_bytes().splitlines() if Path("out.jsonl").exists() else []
        return status, [json.loads(line) for line in lines], printed + said

    return generate
