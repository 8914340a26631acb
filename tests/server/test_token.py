import json

import pytest

TOKEN = "sésame ouvre"
HI = {"text": "hi"}
POSTED = ["/parse", "/call", "/model/parse"]


@pytest.fixture(scope="module")
def guarded(running, model):
    with running(model, NESTLING_TOKEN=TOKEN) as server:
        yield server


@pytest.mark.parametrize(
    "path", [*POSTED, "/status", "/metrics", "/openapi.json", "/v1/models", "/play/model"]
)
def test_the_token_guards_a_route(guarded, path):
    def status(**options):
        method = "POST" if path in POSTED else "GET"
        return guarded.client.request(method, path, json=HI, **options).status_code

    assert status() == 401
    assert status(params={"token": ""}) == status(params={"token": TOKEN[:-1]}) == 401
    assert status(headers={"Authorization": b"Bearer \xff"}) == 401
    assert status(params={"token": TOKEN}) == 200
    assert status(headers={"Authorization": f"Bearer {TOKEN}".encode()}) == 200


@pytest.mark.parametrize("path", ["/", "/health", "/version", "/play", "/play/play.js"])
def test_health_and_the_page_need_none(guarded, path):
    assert guarded.get(path).status_code == 200


def test_a_bot_sends_it_in_the_body(guarded):
    assert guarded.post("/model/parse", json=HI | {"token": TOKEN}).json()["intent"]["name"] == "HELLO"
    for wrong in (None, "", 7, [TOKEN], "open"):
        refusal = guarded.post("/model/parse", json=HI | {"token": wrong}).json()
        assert (refusal["code"], refusal["reason"]) == (401, "NotAuthenticated")


@pytest.mark.parametrize(
    ("path", "declared"),
    [
        ("/parse", 20),
        ("/call", 20),
        ("/v1/chat/completions", 20),
        ("/model/parse", 2**21),
        ("/model/parse", 2**30),
    ],
)
def test_a_stranger_is_refused_before_the_body_is_sent(guarded, path, declared):
    assert guarded.upload(path, b"", declared).recv(12) == b"HTTP/1.1 401"


def test_a_body_is_read_for_its_token_only_as_far_as_the_longest_text(guarded):
    longest = json.dumps({"text": "😀" * 100_000, "token": TOKEN}).encode()
    assert guarded.post("/model/parse", content=longest).status_code == 200
    assert guarded.post("/model/parse", content=iter([longest.ljust(2**21)])).status_code == 401
    assert guarded.post(f"/model/parse?token={TOKEN}", content=longest.ljust(2**21)).status_code == 200


def test_strangers_who_stall_fill_only_their_own_room(guarded):
    def status(size, **params):
        body = json.dumps(HI | {"token": TOKEN}).ljust(size)
        return guarded.post("/model/parse", content=body, params=params).status_code

    stalled = []
    while status(2**20) == 200:
        stalled.append(guarded.upload("/model/parse", b" " * 2**20, 2**20 + 1))
        assert len(stalled) < 40
    assert (status(100), status(2**20, token=TOKEN)) == (200, 200)
    for connection in stalled:
        connection.close()
    guarded.wait_for(lambda: status(2**20) == 200)


def test_a_stranger_learns_nothing_about_the_model(guarded):
    response = guarded.post("/parse", json=HI | {"intents": ["GOO"]})
    assert (response.status_code, response.headers["www-authenticate"]) == (401, "Bearer")
    assert "token" in response.json()["detail"]


def test_an_empty_token_is_refused_rather_than_guarding_nothing(run, model):
    assert run("serve", model, "--token", "") == (
        1,
        "",
        "error: the token is empty; give a secret, or leave the token out\n",
    )
