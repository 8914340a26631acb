import os
import re
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from functools import cached_property

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

import nestling

BOT = """
nlu:
- intent: travel
  examples: |
    - go from [oslo]{"entity": "city", "role": "from"} to [rome]{"entity": "city", "role": "to", "group": "1"}
    - drive to [the fair](city:Bergen)
- intent: faq/cold
  examples: |
    - is oslo cold ?
- intent: faq/big
  examples: |
    - is acme big ?
- intent: meet
  examples: |
    - dinner [tonight at 8pm](when)
- intent: greet
  examples: |
    - good morning
"""


class Server:
    """`nestling serve` in a process of its own, on a free loopback port."""

    def __init__(self, process, log):
        self.process = process
        self._log = log
        self.sockets = []
        self.url = self.wait_for(lambda: re.search(r"http://[\d.:]+", self.log))[0]
        self.client = httpx.Client(base_url=self.url, timeout=120, trust_env=False)
        self.get, self.post = self.client.get, self.client.post

    @cached_property
    def openai(self):
        import openai

        client = openai.DefaultHttpxClient(trust_env=False, headers={"Connection": "close"})
        return openai.OpenAI(base_url=f"{self.url}/v1", api_key="sesame", max_retries=0, http_client=client)

    @property
    def log(self):
        return self._log.read_text()

    def wait_for(self, condition):
        deadline = time.monotonic() + 300
        while not (result := condition()):
            assert self.process.poll() is None and time.monotonic() < deadline, self.log
            time.sleep(0.02)
        return result

    def send(self, start=b""):
        """A new connection, on which these bytes have been sent."""
        connection = socket.create_connection(("127.0.0.1", httpx.URL(self.url).port), timeout=120)
        self.sockets.append(connection)
        connection.sendall(start)
        return connection

    def upload(self, path, body, declared=None):
        head = f"POST {path} HTTP/1.1\r\nHost: here\r\nContent-Length: {declared or len(body)}\r\n\r\n"
        return self.send(head.encode() + body)

    def metric(self, name, **labels):
        families = text_string_to_metric_families(self.get("/metrics").text)
        samples = (sample for family in families for sample in family.samples)
        return sum(s.value for s in samples if s.name == name and labels.items() <= s.labels.items())


@pytest.fixture(scope="session")
def running(tmp_path_factory):
    @contextmanager
    def running(model, *flags, first="", **environment):
        """`first` is code that the server's process runs before it starts, such as to lower a limit."""
        log = tmp_path_factory.mktemp("server") / "log"
        code = f"from nestling.server import limits\n{first}\nfrom nestling.cli import main\nmain()"
        command = [sys.executable, "-c", code, "serve", model, "--port", "0", *flags]
        environment = os.environ | {"NESTLING_TOKEN": ""} | environment
        with (
            log.open("w") as errors,
            subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, env=environment) as process,
        ):
            try:
                server = Server(process, log)
                with server.client:
                    yield server
                for connection in server.sockets:
                    connection.close()
            finally:
                process.kill()

    return running


@pytest.fixture
def start(running):
    """Starts a server that lasts for one test."""
    with ExitStack() as servers:
        yield lambda *arguments, **environment: servers.enter_context(running(*arguments, **environment))


@pytest.fixture(scope="session")
def server(running, model):
    with running(model, "--threads", "2") as server:
        yield server


@pytest.fixture(scope="session")
def bot_model(encoder, tmp_path_factory):
    """A model of a Rasa file that has roles, a synonym, a time and retrieval intents."""
    import tiny

    folder = tmp_path_factory.mktemp("bot")
    (folder / "nlu.yml").write_text(BOT)
    nestling.train(
        folder / "nlu.yml",
        output=folder / "model",
        encoder=encoder(),
        config=tiny.small(values={"datetime": ["when"]}),
        quiet=True,
    )
    return folder / "model"


@pytest.fixture(scope="session")
def bot(running, bot_model):
    with running(bot_model) as server:
        yield server
