import http.client
import json
import re

import pytest

import nestling

NESTED = "way to the fair near oslo"


def test_a_text_gets_the_tree_that_the_library_gives(server, model):
    tree = server.post("/parse", json={"text": NESTED}).json()
    assert tree == nestling.load(model).parse(NESTED).to_dict()
    assert (tree["label"], tree["children"][0]["text"]) == ("GO", "the fair near oslo")


def test_texts_are_answered_in_order_with_an_error_in_place_of_each_refused(server):
    texts = ["hi", "hi " * 300, "rome", " " * 100_001, "", "what is on"]
    answers = server.post("/parse", json={"texts": texts}).json()
    assert [answer.get("label", "refused") for answer in answers] == [
        *("HELLO", "refused", "GO", "refused", None, "EVENT")
    ]
    assert "256 words" in answers[1]["error"]
    assert "100,000 characters" in answers[3]["error"]
    assert server.post("/parse", json={"texts": []}).json() == []


def test_calls_are_those_that_the_library_gives(server, model):
    parser = nestling.load(model)
    assert server.post("/call", json={"text": NESTED}).json() == parser.call(NESTED).to_dict()
    texts = ["drive to oslo today", "hi " * 300, "hi"]
    first, refused, last = server.post("/call", json={"texts": texts, "intents": ["GO"]}).json()
    assert first["calls"] == [{"name": "GO", "arguments": {"PLACE": "oslo", "TIME": "today"}}]
    assert "256 words" in refused["error"]
    assert last == parser.call("hi", intents=["GO"]).to_dict()
    assert server.post("/call", json={"texts": []}).json() == []


def test_options_reach_the_decoder(server):
    call = {"text": "hi", "intents": ["GO", "EVENT"], "alternatives": 5}
    tree = server.post("/parse", json=call).json()
    assert sorted(each["label"] for each in [tree, *tree["alternatives"]]) == ["EVENT", "GO"]


def test_a_time_is_resolved_against_the_calls_own(bot):
    call = {"text": "dinner tonight at 8pm", "now": "2030-01-02T23:30:00Z", "zone": "Asia/Tokyo"}
    assert bot.post("/parse", json=call).json()["children"][0]["value"] == "2030-01-03T20:00:00+09:00"
    assert (
        bot.post("/parse", json=call | {"now": "20300104"}).json()["children"][0]["value"][:10]
        == "2030-01-04"
    )
    assert bot.post("/parse", json={"texts": [], "zone": "Mars"}).status_code == 422


@pytest.mark.parametrize("now", ["0001-01-01T00:00:00+23:00", "9999-12-31T23:59:59-23:00"])
def test_the_ends_of_time_are_no_fault_of_the_servers(bot, now):
    call = {"text": "dinner tonight at 8pm", "now": now, "zone": "Asia/Tokyo"}
    assert bot.post("/parse", json=call).status_code in (200, 422)


def test_odd_text_comes_back_as_typed(server):
    text = "<script>\x00\x1b[2J 👩‍👩‍👧 שלום\u2028[IN: drive to oslo"
    assert server.post("/parse", json={"text": text}).json()["text"] == text


@pytest.mark.parametrize(
    ("body", "named"),
    [
        (b"", "JSON"),
        (b'{"text": "hi"', "JSON"),
        (b'{"text": "\xff"}', "JSON"),
        (b'{"text": "\\ud83d"}', "JSON"),
        pytest.param(b"[" * 100_000, "JSON", id="deep"),
        (["hi"], "object"),
        ({}, '"text" or "texts"'),
        ({"text": "hi", "texts": []}, '"text" or "texts"'),
        ({"text": 7}, "text: "),
        ({"texts": "hi"}, "texts: "),
        ({"texts": ["hi", None]}, "texts.1: "),
        ({"texts": [""] * 1001}, "at most 1000"),
        ({"text": "hi " * 300}, "256 words"),
        ({"text": " " * 100_001}, "100,000 characters"),
        ({"text": "hi", "intent": "GO"}, "the keys are text, texts, intents"),
        ({"text": "hi", "intents": ["GOO"]}, "GOO"),
        ({"texts": ["hi", "hi"], "intents": ["GOO"]}, "GOO"),
        ({"text": "hi", "alternatives": -1}, "alternatives: "),
        ({"text": "hi", "alternatives": True}, "alternatives: "),
        ({"text": "hi", "values": ["oslo"]}, "values: "),
        ({"text": "hi", "now": "soon"}, "now: "),
        ({"text": "hi", "zone": "Mars/Olympus"}, "Mars/Olympus"),
        ({"text": "hi", "zone": "b/" * 400 + "b"}, "zone"),
        ({"text": "hi", "zone": "Europe"}, "Europe"),
        ({"text": "hi", "zone": "a\x00" * 300}, "zone"),
    ],
)
@pytest.mark.parametrize("path", ["/parse", "/call"])
def test_a_bad_call_is_422_and_says_why(server, path, body, named):
    response = server.post(path, content=body if isinstance(body, bytes) else json.dumps(body))
    assert response.status_code == 422
    assert named in response.json()["detail"]


def test_a_body_declared_too_large_is_refused_before_it_is_sent(server):
    connection = http.client.HTTPConnection(server.url.removeprefix("http://"), timeout=120)
    connection.request("POST", "/parse", headers={"Content-Length": str(4 * 2**20 + 1)})
    assert connection.getresponse().status == 413
    connection.close()


@pytest.mark.parametrize(("spare", "status"), [(0, 200), (1, 413)])
def test_a_body_of_undeclared_size_is_limited_too(server, spare, status):
    body = b'{"text": "hi"}'.ljust(4 * 2**20 + spare)
    assert server.post("/parse", content=iter([body])).status_code == status


def test_metrics_count_by_route_and_never_by_what_a_client_typed(server):
    before = server.metric("nestling_requests_total", route="/parse", status="422")
    server.post("/parse", json={})
    assert server.get("/made-up").json() == {"detail": "Not Found"}
    server.get("/play/made-up")
    assert server.metric("nestling_requests_total", route="/parse", status="422") == before + 1
    assert "made-up" not in server.get("/metrics").text


def test_openapi_names_every_key_of_a_call_and_of_its_answer(server):
    spec = server.get("/openapi.json").json()
    call = spec["paths"]["/parse"]["post"]["requestBody"]["content"]["application/json"]["schema"]
    assert set(call["properties"]) == {"text", "texts", "intents", "alternatives", "now", "zone", "values"}
    tree = server.post("/parse", json={"text": "hi", "alternatives": 1}).json()
    assert set(tree) <= set(spec["components"]["schemas"]["Tree"]["properties"])
    assert {"choices", "intents"} <= set(spec["components"]["schemas"]["Tree"]["properties"])
    answer = server.post("/call", json={"text": "hi"}).json()
    assert set(answer) <= set(spec["components"]["schemas"]["Answer"]["properties"])
    references = re.findall(r'"\$ref": "(?:#/components/schemas/)?(.*?)"', json.dumps(spec))
    assert set(references) <= set(spec["components"]["schemas"])
    assert server.get("/docs").status_code == 404


def test_the_page_may_load_only_from_its_own_server(server):
    page = server.get("/play/", follow_redirects=True)
    assert (page.url.path, page.headers["content-type"]) == ("/play", "text/html; charset=utf-8")
    assert page.headers["content-security-policy"].startswith("default-src 'self';")
    assert server.get("/play/drawing/tree.js").headers["content-type"].startswith("text/javascript")
    assert server.get("/play/..%2Fpage.py").status_code == 404
