"""A server's life: starting, being busy, changing its model, and stopping."""

import json
import shutil
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import httpx
import openai
import pytest

from nestling.runtime.folder import read_manifest, write_model

# Logged, these trees overfill the pipe, so the request lasts until the test reads it.
HELD = {"texts": ["hi".ljust(90_000)] * 20}


def greeting(server, client=None):
    """HELLO from the assistant's model, and greet from the bot's."""
    return (
        (client or server.client).post(f"{server.url}/parse", json={"text": "good morning"}).json()["label"]
    )


def retrain(folder, source, scratch, damaged=None):
    """Write a model over another as training does, with one of its files replaced if asked."""
    manifest = read_manifest(source)
    files = [Path(shutil.copy(source / stored, scratch / name)) for name, stored in manifest.files.items()]
    if damaged:
        (scratch / damaged).write_bytes(b"not a graph")
    write_model(folder, replace(manifest, files={}), files)


def refuses_connections(server):
    try:
        httpx.get(server.url, trust_env=False, timeout=120)
    except httpx.TransportError:
        return True
    return False


def test_a_busy_server_refuses_at_once_stays_healthy_and_finishes_before_it_stops(start, model):
    server = start(model, "--queue", "1", "--threads", "1", "--log-texts")
    with ThreadPoolExecutor() as pool:
        held = pool.submit(server.post, "/parse", json=HELD)
        try:
            server.wait_for(lambda: server.metric("nestling_requests_in_progress") == 1)
            refusal = server.post("/parse", json={"text": "hi"})
            assert (refusal.status_code, refusal.headers["retry-after"]) == (503, "1")
            assert server.post("/model/parse", json={"text": "hi"}).json()["code"] == 503
            assert server.get("/health").status_code == 200
        finally:
            server.process.terminate()
            server.wait_for(lambda: refuses_connections(server))
            logged = server.process.stdout.readlines()
    assert [tree["label"] for tree in held.result().json()] == ["HELLO"] * 20
    assert [json.loads(line) for line in logged] == held.result().json()
    assert server.process.wait() == 0


def test_short_texts_pass_long_ones_and_what_waits_is_dropped_when_its_client_leaves(start, model, tmp_path):
    hold_long_texts = """
import nestling.server.native, pathlib, time
log_example, gate = nestling.server.native.log_example, pathlib.Path(GATE)
def log_and_hold(model, tree, options):
    log_example(model, tree, options)
    while len(tree.text) > 100 and not gate.exists():
        time.sleep(0.01)
nestling.server.native.log_example = log_and_hold
"""
    gate, long = tmp_path / "gate", "hi " * 60
    first = hold_long_texts.replace("GATE", repr(str(gate)))
    server = start(model, "--threads", "1", "--log-texts", first=first)
    batch = server.upload("/parse", json.dumps({"texts": [long + "first", long + "second"]}).encode())
    assert json.loads(server.process.stdout.readline())["text"].endswith("first")
    single = server.upload("/model/parse", json.dumps({"text": long}).encode())
    server.wait_for(lambda: server.metric("nestling_requests_in_progress") == 2)
    assert greeting(server) == "HELLO"
    batch.close()
    single.close()
    server.wait_for(lambda: server.metric("nestling_requests_in_progress") == 0)
    gate.touch()
    assert server.post("/parse", json={"text": long + "last"}).status_code == 200
    server.process.terminate()
    assert [json.loads(line)["text"] for line in server.process.stdout] == ["good morning", long + "last"]


def test_texts_that_wait_together_keep_their_own_options_and_faults(server):
    queries = [
        {"text": text, **options}
        for text in ("good morning", "drive to oslo", "is rome cold", "hi")
        for options in ({}, {"alternatives": 1}, {"intents": ["HELLO"]}, {"intents": ["NO_SUCH"]})
    ]

    def ask(query):
        response = server.post("/parse", json=query)
        return response.status_code, response.json()

    alone = list(map(ask, queries))
    assert {status for status, _ in alone} == {200, 422}
    with ThreadPoolExecutor(len(queries)) as clients:
        assert list(clients.map(ask, queries * 10)) == alone * 10


def test_a_flood_of_requests_to_parse_does_not_keep_another_route_waiting(start, model):
    slow_passes = """
import nestling.runtime.session, time
answer_all = nestling.runtime.session.Graphs.answer_all
def slowly(graphs, requests):
    time.sleep(0.02 * bool(requests))
    return answer_all(graphs, requests)
nestling.runtime.session.Graphs.answer_all = slowly
"""
    server, answered, stop = start(model, "--threads", "1", first=slow_passes), [], threading.Event()

    def flood():
        while not stop.is_set():
            answered.append(greeting(server))

    with ThreadPoolExecutor(16) as clients:
        for _ in range(16):
            clients.submit(flood)
        try:
            server.wait_for(lambda: len(answered) > 300)
            before = len(answered)
            assert server.get("/play/model").status_code == 200
            assert len(answered) - before < 300
        finally:
            stop.set()


def test_neither_text_nor_token_is_logged_unasked(start, model):
    server = start(model, "--token", "sesame")
    for path in ("/parse", "/model/parse"):
        for text, status in (("my secret", 200), (["my secret"], 422 if path == "/parse" else 400)):
            assert server.post(f"{path}?token=sesame", json={"text": text}).status_code == status
    chat = {"model": "any", "messages": [{"role": "user", "content": "my secret"}]}
    assert server.openai.chat.completions.create(**chat).nestling["calls"]
    with pytest.raises(openai.AuthenticationError) as refusal:
        server.openai.with_options(api_key="open").chat.completions.create(**chat)
    assert refusal.value.code == "invalid_api_key"
    server.process.terminate()
    assert server.process.stdout.read() == b""
    assert server.log == f"Serving {model} at {server.url}, with a page to try it on at {server.url}/play\n"


def test_new_models_take_over_with_no_request_lost(start, model, bot_model, tmp_path):
    folder = shutil.copytree(model, tmp_path / "served")
    server, finished = start(folder), threading.Event()

    def keep_asking():
        labels = set()
        with httpx.Client(trust_env=False, timeout=120) as client:
            while not finished.is_set():
                labels.add(greeting(server, client))
        return labels

    with ThreadPoolExecutor() as pool:
        clients = [pool.submit(keep_asking) for _ in range(3)]
        try:
            for source, label in [(bot_model, "greet"), (model, "HELLO")] * 2:
                retrain(folder, source, tmp_path)
                server.wait_for(lambda label=label: greeting(server) == label)
        finally:
            finished.set()
    assert set().union(*(client.result() for client in clients)) == {"HELLO", "greet"}
    assert server.metric("nestling_model_swaps_total", result="switched") == 4


def test_a_broken_model_leaves_the_old_one_answering_until_it_is_mended(start, model, bot_model, tmp_path):
    folder = shutil.copytree(model, tmp_path / "served")
    server = start(folder)
    first = server.get("/status").json()["model_id"]

    def old_model_answers_despite(complaint):
        server.wait_for(lambda: complaint in server.log)
        assert (greeting(server), server.get("/status").json()["model_id"]) == ("HELLO", first)

    retrain(folder, bot_model, tmp_path, damaged="scores.onnx")
    old_model_answers_despite("INVALID_PROTOBUF")
    shutil.rmtree(folder)
    old_model_answers_despite("there is no such folder")
    shutil.copytree(bot_model, folder, ignore=shutil.ignore_patterns("*.onnx"))
    old_model_answers_despite(".onnx is missing")
    shutil.copy(next(bot_model.glob("*.onnx")), folder)
    server.wait_for(lambda: greeting(server) == "greet")
    assert server.metric("nestling_model_swaps_total", result="refused") >= 3


def test_a_moved_link_switches_the_model(start, model, bot_model, tmp_path):
    (tmp_path / "current").symlink_to(model)
    (tmp_path / "next").symlink_to(bot_model)
    server = start(tmp_path / "current")
    assert greeting(server) == "HELLO"
    (tmp_path / "next").replace(tmp_path / "current")
    server.wait_for(lambda: greeting(server) == "greet")


def test_neither_a_link_to_nowhere_nor_a_closed_log_stops_the_server(start, bot_model, tmp_path):
    roomless = Path(__file__).parents[1] / "released" / "format-1" / "rine"  # it reads only 28 pieces
    folder = shutil.copytree(roomless, tmp_path / "served")
    (folder / "notes").symlink_to("gone")
    server = start(folder, "--log-texts")
    server.process.stdout.close()
    retrain(folder, bot_model, tmp_path)
    server.wait_for(lambda: greeting(server) == "greet")
    assert greeting(server) == "greet"
    server.process.terminate()
    assert server.process.wait() == 0
    assert server.log.count("warning") == 2
    assert "notes is a link that leads nowhere" in server.log
    assert "no more texts are logged" in server.log


def test_a_port_in_use_is_one_line(run, model):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        status, _, errors = run("serve", model, "--port", port)
    assert status == 1
    assert errors.startswith(f"error: cannot listen on 127.0.0.1 port {port}: Address already in use; choose")


@pytest.mark.parametrize(("host", "warned"), [("0.0.0.0", True), ("127.0.0.1", False)])
def test_listening_beyond_loopback_with_no_token_warns(run, model, monkeypatch, host, warned):
    # Nothing is served: the test must not open the machine to its network.
    monkeypatch.setattr(socket.socket, "listen", lambda *_: None)
    monkeypatch.setattr("uvicorn.Server.run", lambda *_: None)
    assert ("warning: anyone who can reach" in run("serve", model, "--host", host, "--port", 0)[2]) == warned
    assert run("serve", model, "--host", host, "--port", 0, "--token", "sesame") == (0, "", "")


def python(code, *arguments):
    return subprocess.run(
        [sys.executable, "-c", code, *arguments], capture_output=True, text=True, timeout=300
    )


def test_the_page_is_there_when_it_is_announced_and_torch_is_not(model):
    code = """
import os, pathlib, signal, sys, httpx, nestling.server
def visit(url):
    print(httpx.get(url, trust_env=False, timeout=120).headers["content-type"], "torch" in sys.modules)
    os.kill(os.getpid(), signal.SIGINT)
nestling.server.serve(pathlib.Path(sys.argv[1]), "127.0.0.1", 0, None, on_ready=visit)
"""
    result = python(code, model)
    assert (result.returncode, result.stdout) == (0, "text/html; charset=utf-8 False\n")


def test_a_fault_of_the_servers_own_is_logged_without_the_text(model):
    code = """
import os, pathlib, signal, sys, httpx, nestling.server
def visit(url):
    nestling.runtime.model.Model.steps = lambda self, text, options: int(text)
    url = url.replace("play", "parse")
    response = httpx.post(url, json={"text": "my secret"}, trust_env=False, timeout=120)
    print(response.status_code, *response.json())
    os.kill(os.getpid(), signal.SIGTERM)
nestling.server.serve(pathlib.Path(sys.argv[1]), port=0, on_ready=visit)
"""
    result = python(code, model)
    assert result.stdout == "500 detail\n"
    assert "ValueError" in result.stderr
    assert "my secret" not in result.stderr


def test_a_missing_extra_is_one_line(model):
    code = "import sys; sys.modules['uvicorn'] = None; from nestling.cli import main; main()"
    result = python(code, "serve", model)
    assert result.returncode == 1
    assert result.stderr.count("\n") == 1
    assert 'pip install ".[serve]"' in result.stderr
