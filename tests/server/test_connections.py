"""Clients that stall: before a request, within one, or with its answer unread."""

import json
import socket
from contextlib import suppress

import pytest

HEALTH = b"GET /health HTTP/1.1\r\nHost: here\r\n\r\n"
HALF_A_BODY = b"POST /parse HTTP/1.1\r\nHost: here\r\nContent-Length: 50\r\n\r\n{"
STALLS = [b"", HEALTH[:20], HALF_A_BODY, HEALTH, HEALTH + HEALTH[:20], HEALTH + HALF_A_BODY]
# Its answer is more than the system's buffers take.
LARGE = json.dumps({"texts": ["hi".ljust(100_000)] * 40, "alternatives": 2}).encode()


def read_until_closed(connection):
    received = 0
    with suppress(ConnectionResetError):
        while chunk := connection.recv(2**20):
            received += len(chunk)
    return received


def leave_unread(server):
    connection = server.upload("/parse", LARGE)
    assert connection.recv(12, socket.MSG_PEEK) == b"HTTP/1.1 200"
    return connection


@pytest.fixture(scope="module")
def impatient(running, model):
    with running(model, first="limits.REQUEST_SECONDS = limits.IDLE_SECONDS = 1") as server:
        server.client.headers["Connection"] = "close"
        yield server


def test_a_client_that_stalls_or_trickles_is_cut_off(impatient):
    stalled = [impatient.send(start) for start in STALLS]
    unread, trickling = leave_unread(impatient), impatient.send(HEALTH[:-2] + b"Slow: ")

    def only_the_asker_is_left():
        with suppress(OSError):
            trickling.send(b"z")
        return impatient.metric("nestling_connections") == 1

    impatient.wait_for(only_the_asker_is_left)
    assert all(read_until_closed(connection) < 1000 for connection in stalled)
    assert read_until_closed(unread) < 3 * len(LARGE)
    assert impatient.log.count("\n") == 1


def test_a_full_server_lets_new_clients_in_and_stops_without_waiting_for_the_stalled(start, model):
    few_files = "import resource; resource.setrlimit(resource.RLIMIT_NOFILE, (64, 178))"
    patient = "limits.REQUEST_SECONDS = limits.IDLE_SECONDS = limits.STOPPING_SECONDS = 3600"
    server = start(model, first=f"{few_files}; {patient}; limits.PARTING_SECONDS = 0")
    stalled = [server.send(start) for start in STALLS * 40]
    assert server.get("/health").status_code == 200
    assert server.post("/parse", json={"text": "hi"}).json()["label"] == "HELLO"
    assert server.metric("nestling_connections") == 50
    assert read_until_closed(stalled[0]) == 0
    leave_unread(server)
    server.process.terminate()
    assert server.process.wait(120) == 0
    assert server.log.count("\n") == 1


def test_what_the_server_holds_is_bounded(start, model):
    first = "limits.MAX_HELD_BYTES = 2**22; limits.MAX_UNREAD_BYTES = 0; limits.IDLE_SECONDS = 3600"
    server = start(model, first=f"{first}; limits.MAX_ANSWER_BYTES = 13 * 10**6")

    def status(size):
        return server.post("/parse", content=b'{"text": "hi"}'.ljust(size)).status_code

    leave_unread(server)
    server.wait_for(lambda: server.metric("nestling_connections") == 1)

    with_slots = {"texts": ["way to the fair" + " " * 99_000 + "near oslo"] * 40, "alternatives": 2}
    refusal = server.post("/parse", json=with_slots)
    assert (refusal.status_code, "fewer alternatives" in refusal.json()["detail"]) == (422, True)

    stalled = server.upload("/parse", b" " * (2**22 - 1), 2**22)
    server.wait_for(lambda: server.metric("nestling_connections") == 2 and status(40_000) == 503)
    assert status(100) == 200
    stalled.close()
    server.wait_for(lambda: status(2**22) == 200)


def test_a_request_that_outlasts_the_stop_is_told_so_with_no_traceback(start, model):
    server = start(model, "--threads", "1", "--log-texts", first="limits.STOPPING_SECONDS = 0")
    # Logged, its trees overfill the pipe, so the request lasts until the test reads that.
    held = server.upload("/parse", LARGE)
    server.wait_for(lambda: server.metric("nestling_requests_in_progress") == 1)
    server.process.terminate()
    assert held.recv(12) == b"HTTP/1.1 503"
    server.process.stdout.read()
    assert server.process.wait() == 0
    assert "Traceback" not in server.log
