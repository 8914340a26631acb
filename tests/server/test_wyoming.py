"""`serve --wyoming`, as the `wyoming` package's client meets it."""

import asyncio
import json
import re
import signal
import socket

import pytest
from wyoming.asr import Transcript
from wyoming.client import AsyncTcpClient
from wyoming.event import Event
from wyoming.info import Describe, Info
from wyoming.intent import Entity, Intent, NotRecognized, Recognize
from wyoming.ping import Ping, Pong


def port_of(server):
    return int(re.search(r"tcp://127\.0\.0\.1:(\d+)", server.log)[1])


async def exchange(server, *events):
    """All that the server answers to these events, which a last ping marks the end of."""
    async with AsyncTcpClient("127.0.0.1", port_of(server), read_timeout=120) as client:
        for event in (*events, Ping("end")):
            await client.write_event(event if isinstance(event, Event) else event.event())
        answers = []
        while not Pong.is_type((answer := await client.read_event()).type):
            answers.append(answer)
        return answers


def ask(server, *events):
    return asyncio.run(exchange(server, *events))


def connect(server):
    server.sockets.append(socket.create_connection(("127.0.0.1", port_of(server)), timeout=120))
    return server.sockets[-1]


def light(room, on):
    return Intent("set_light", [Entity("room", room), Entity("on", on)])


@pytest.fixture(scope="module")
def home(running, tools_model):
    with running(tools_model, "--wyoming", "0", "--token", "sesame") as server:
        yield server


def test_it_describes_itself_as_an_intent_recogniser_for_every_language(home):
    [program] = Info.from_event(*ask(home, Describe())).intent
    assert program.installed and [(own.installed, own.languages) for own in program.models] == [(True, [])]


@pytest.mark.parametrize(
    "event", [Transcript("fair off", {"conversation_id": "1"}, "en"), Recognize("fair off")], ids=type
)
def test_a_call_is_an_intent_and_other_events_are_passed_over(home, event):
    [answer] = ask(home, Event("audio-chunk", {"rate": 16000}, bytes(2048)), event)
    assert Intent.from_event(answer) == light("fair", False)


def test_several_calls_are_framed(home):
    start, *intents, stop = ask(home, Transcript("fair on and labs off"))
    assert (start.type, stop.type) == ("intents-start", "intents-stop")
    assert list(map(Intent.from_event, intents)) == [light("fair", True), light("labs", False)]


@pytest.mark.parametrize(
    "text", ["good morning", "on in red", "", "bank " * 300], ids=["no call", "no room", "blank", "too long"]
)
def test_what_cannot_be_acted_on_is_not_recognised(home, text):
    assert [answer.type for answer in ask(home, Transcript(text))] == ["not-recognized"]


def test_an_event_with_no_text_is_told_so_and_the_connection_goes_on(home):
    refusal, answer = ask(home, Event("transcript", {"text": 5}), Transcript("stop"))
    assert "needs" in NotRecognized.from_event(refusal).text and Intent.from_event(answer) == Intent(
        "stop_music"
    )


@pytest.mark.parametrize(
    "start",
    [
        b"GET / HTTP/1.1\r\n",
        b"[]\n",
        b"{}\n",
        b"\xff\n",
        b'{"type": "transcript", "data_length": "many"}\n',
        b'{"type": "transcript", "data_length": 1000000000}\n',
        b'{"type": "audio-chunk", "payload_length": 1000000000}\n',
        b"[" * 60_000 + b"\n",
    ],
    ids=lambda start: str(start[:30]),
)
def test_bytes_that_are_no_event_close_their_connection_alone(home, start):
    connection = connect(home)
    connection.sendall(start)
    assert connection.recv(1) == b"" and ask(home, Describe()) and len(home.log.splitlines()) == 2


def test_many_clients_each_get_their_own_answer(home):
    async def together(texts):
        return await asyncio.gather(*(exchange(home, Transcript(text)) for text in texts))

    answers = asyncio.run(together(["bank on", "labs off"] * 20))
    assert [Intent.from_event(*own) for own in answers] == [light("bank", True), light("labs", False)] * 20


def test_a_model_of_trees_with_a_log_limits_and_a_clean_stop(start, model):
    lowered = "limits.CONNECTIONS = 48"
    server = start(
        model, "--wyoming", "0", "--host", "127.0.0.2", "--queue", "1", "--log-texts", first=lowered
    )
    stalled = [connect(server) for _ in range(48)]
    stalled[0].settimeout(30)  # well before it is closed for being idle
    [answer] = ask(server, Transcript("drive to oslo today"))
    assert Intent.from_event(answer) == Intent("GO", [Entity("PLACE", "oslo"), Entity("TIME", "today")])
    assert stalled[0].recv(1) == b"" and server.metric("nestling_requests_total", route="wyoming") == 1
    server.process.send_signal(signal.SIGTERM)
    assert server.process.wait(30) == 0 and len(server.log.splitlines()) == 2
    assert json.loads(server.process.stdout.read())["text"] == "drive to oslo today"


def test_a_threshold_that_is_given_holds(start, tools_model):
    server = start(tools_model, "--wyoming", "0", "--threshold", "1")
    assert [answer.type for answer in ask(server, Transcript("fair off"))] == ["not-recognized"]


def test_it_leaves_loopback_only_when_asked_and_then_warns_even_with_a_token(run, model, monkeypatch):
    # Nothing is served: the test must not open the machine to its network.
    monkeypatch.setattr(socket.socket, "listen", lambda *_: None)
    monkeypatch.setattr("uvicorn.Server.run", lambda *_: None)
    command = ("serve", model, "--port", 0, "--token", "sesame", "--wyoming", 0)
    assert run(*command, "--host", "0.0.0.0") == (0, "", "")
    assert "that protocol has no token" in run(*command, "--wyoming-host", "0.0.0.0")[2]


def test_a_taken_port_names_its_flag(run, model):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, _, said = run("serve", model, "--port", 0, "--wyoming", taken.getsockname()[1])
    assert status == 1 and said.endswith("--wyoming\n")
