"""The official client against the real server."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import takewhile
from pathlib import Path
from unittest.mock import ANY

import openai
import pydantic
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openai.types.chat import ChatCompletion, ChatCompletionChunk

import nestling
from nestling import Call
from nestling.server.conforming import conformed, read_tools
from nestling.server.offers import distinct_legal_names

DRIVE = "drive to oslo today"
TO_OSLO = ("GO", {"PLACE": "oslo", "TIME": "today"})
STRING = {"type": "string"}


def tool(name, required=(), **properties):
    schema = {"type": "object", "properties": properties, "required": list(required)}
    return {"type": "function", "function": {"name": name} | ({"parameters": schema} if properties else {})}


def allowed(mode, *tools):
    return {"type": "allowed_tools", "allowed_tools": {"mode": mode, "tools": tools}}


def says(content, role="user"):
    return {"role": role, "content": content}


GO, HELLO, OTHER = tool("GO", PLACE=STRING, TIME=STRING), tool("HELLO"), tool("get_weather", city=STRING)


def ask(server, text, extras=None, **request):
    messages = [says(text)] if isinstance(text, str) else text
    extra = {"nestling": extras} if extras else None
    answer = server.openai.chat.completions.create(
        model="any", messages=messages, extra_body=extra, **request
    )
    ChatCompletion.model_validate(answer.to_dict())  # the client itself checks nothing
    return answer


def outcome(answer):
    """The calls, or why there are none."""
    [choice] = answer.choices
    calls = [
        (call.function.name, json.loads(call.function.arguments)) for call in choice.message.tool_calls or ()
    ]
    assert bool(calls) == (choice.finish_reason == "tool_calls") == (answer.nestling["reason"] is None)
    return calls or answer.nestling["reason"]


def test_a_text_gets_the_calls_of_the_native_route(server):
    answer = ask(server, DRIVE, tools=[GO, HELLO], temperature=0, user="ida", tool_choice=None)
    native = server.post("/call", json={"text": DRIVE}).json()
    assert outcome(answer) == outcome(ask(server, DRIVE)) == [TO_OSLO]
    assert answer.nestling == {"reason": None, "confidence": native["confidence"], "calls": native["calls"]}
    assert (answer.model, answer.usage.total_tokens) == ("model", 4)


def test_the_text_is_the_last_thing_that_the_user_said(server):
    first = [says("Be brief.", "system"), says("hi")]
    calling = ask(server, first).choices[0].message
    answered = [*first, calling, says("done", "tool") | {"tool_call_id": calling.tool_calls[0].id}]
    picture = {"type": "image_url", "image_url": {"url": "data:,"}}
    parts = [{"type": "text", "text": "drive to"}, picture, {"type": "text", "text": "oslo today"}]
    assert outcome(ask(server, [*answered, says(parts), says("Hurry.", "developer")])) == [TO_OSLO]
    assert outcome(ask(server, answered)) == "tool_result"
    assert outcome(ask(server, [*answered, says("Go on.", "system")])) == "tool_result"
    assert outcome(ask(server, first[:1])) == outcome(ask(server, " ")) == "no_text"


@pytest.mark.parametrize("text", ["hi " * 300, "a" * 100_001], ids=["for the model", "for the server"])
def test_a_long_text_is_left_to_the_large_model(server, text):
    answer = ask(server, text)
    assert (outcome(answer), answer.choices[0].message.content) == ("too_long", "")
    assert "too long" in answer.nestling["detail"]


CUSTOM = {"type": "custom", "custom": {"name": "GO"}}


@pytest.mark.parametrize(
    ("tools", "choice", "expected"),
    [
        ([GO, HELLO], "auto", [TO_OSLO]),
        ([GO, OTHER, {"type": "web_search"}], "auto", [TO_OSLO]),
        ([GO, HELLO], "required", [TO_OSLO]),
        ([GO, HELLO], tool("GO"), [TO_OSLO]),
        ([GO, HELLO], allowed("auto", tool("GO")), [TO_OSLO]),
        (None, tool("GO"), [TO_OSLO]),
        ([GO, HELLO], "none", "no_tools"),
        (None, "none", "no_tools"),
        ([], "auto", "no_tools"),
        ([OTHER], "required", "no_tools"),
        ([GO, OTHER], tool("get_weather"), "no_tools"),
        ([CUSTOM], CUSTOM, "no_tools"),
        ([HELLO], "auto", "low_confidence"),
        ([GO, HELLO], allowed("auto", HELLO), "low_confidence"),
        ([HELLO, OTHER], "required", "low_confidence"),
    ],
)
def test_tools_and_their_choice_narrow_what_is_called(server, tools, choice, expected):
    assert outcome(ask(server, DRIVE, tools=tools, tool_choice=choice)) == expected


@pytest.mark.parametrize("choice", [HELLO, allowed("required", HELLO)])
def test_a_demand_for_a_call_sets_aside_only_the_servers_threshold(server, choice):
    request = {"tools": [GO, HELLO], "tool_choice": choice}
    demanded = ask(server, DRIVE, **request)
    assert [name for name, _ in outcome(demanded)] == ["HELLO"]
    assert demanded.nestling["confidence"] < 0.2
    assert outcome(ask(server, DRIVE, {"threshold": 0.5}, **request)) == "low_confidence"


def test_an_unsure_answer_keeps_its_guess_and_is_counted(server):
    before = server.metric("nestling_chat_answers_total", result="low_confidence")
    answer = ask(server, DRIVE, {"threshold": 1}, tools=[GO, OTHER])
    assert outcome(answer) == "low_confidence"
    assert answer.nestling["calls"] == [{"name": "GO", "arguments": TO_OSLO[1]}]
    assert answer.nestling["unknown_tools"] == ["get_weather"]
    assert server.metric("nestling_chat_answers_total", result="low_confidence") == before + 1
    assert outcome(ask(server, DRIVE, {"threshold": 0}, tools=[HELLO]))[0][0] == "HELLO"


def nested(levels):
    """Small as written, and ten times larger for each level once written out."""
    below = {
        str(n): {"properties": {key: {"$ref": f"#/$defs/{n + 1}"} for key in "abcdefghij"}}
        for n in range(levels)
    }
    return {"$ref": "#/$defs/0", "$defs": below | {str(levels): STRING}}


@pytest.mark.parametrize(
    ("version", "expected"),
    [
        (tool("GO", PLACE=STRING), {"PLACE": "oslo"}),
        (tool("GO", PLACE={"type": "array", "items": STRING}), {"PLACE": ["oslo"]}),
        (tool("GO", ["by"], by={"type": ["string", "null"]}), {"by": None}),
        (tool("GO", ["by"], by=STRING | {"default": "car"}), {"by": "car"}),
        ({"function": {"name": "GO", "parameters": {"type": "object", "properties": {}}}}, {}),
        (tool("GO", ["by"], by=STRING), "missing_argument"),
        (tool("GO", PLACE={"enum": ["rome"]}), "schema_mismatch"),
        (tool("GO", PLACE={"type": "integer"}), "schema_mismatch"),
        (tool("GO", PLACE={"type": "town"}), "schema_mismatch"),
        ({"function": {"name": "GO", "parameters": nested(9)}}, "schema_mismatch"),
    ],
)
def test_calls_fit_the_requests_own_version_of_a_tool(server, version, expected):
    expected = expected if isinstance(expected, str) else [("GO", expected)]
    assert outcome(ask(server, DRIVE, tools=[version])) == expected


def test_objects_in_a_list_are_held_to_their_version_too():
    topping = {"properties": {"name": STRING, "amount": STRING}, "required": ["name"]}
    [version] = read_tools({"order": {"properties": {"toppings": {"items": topping}}}}).values()
    toppings = [{"name": "ham", "side": "left", "amount": None}, {"amount": "extra"}]
    call = Call("order", {"toppings": toppings}, ("size", "toppings[0].amount", "toppings[1].side"))
    assert conformed(call, version) == Call(
        "order",
        {"toppings": [{"name": "ham"}, {"amount": "extra"}]},
        ("toppings[0].amount", "toppings[1].name"),
    )


def test_a_name_that_openai_forbids_is_mapped(bot):
    [model] = bot.openai.models.list()
    assert (model.id, model.object) == ("model", "model")
    assert model.nestling["tools"] == ["faq_big", "faq_cold", "greet", "meet", "travel"]
    assert outcome(ask(bot, "is oslo cold ?")) == [("faq_cold", {})]
    for name in ("faq_cold", "faq/cold"):
        assert outcome(ask(bot, "is oslo cold ?", tools=[tool(name)])) == [(name, {})]
    assert outcome(ask(bot, "good morning", tool_choice=tool("faq_big"))) == [("faq_big", {})]


@settings(max_examples=40)
@given(st.frozensets(st.builds(str.__add__, st.sampled_from(["", "a" * 63]), st.text("a_+/天", min_size=1))))
def test_mapped_names_are_legal_and_distinct(names):
    mapped, legal = distinct_legal_names(names), re.compile(r"[a-zA-Z0-9_-]{1,64}").fullmatch
    assert len(set(filter(legal, mapped.values()))) == len(names)
    assert all(mapped[name] == name for name in filter(legal, names))


def test_a_time_is_resolved_against_the_requests_own(bot):
    answer = ask(bot, "dinner tonight at 8pm", {"now": "2030-01-02T23:30:00Z", "zone": "Asia/Tokyo"})
    assert outcome(answer) == [("meet", {"when": "2030-01-03T20:00:00+09:00"})]


@pytest.mark.parametrize("threshold", [0, 1])
@pytest.mark.parametrize("include_usage", [False, True])
def test_a_stream_adds_up_to_the_same_answer(server, threshold, include_usage):
    whole = ask(server, DRIVE, {"threshold": threshold})
    with server.openai.chat.completions.stream(
        model="any",
        messages=[says(DRIVE)],
        stream_options={"include_usage": include_usage},
        extra_body={"nestling": {"threshold": threshold}},
    ) as stream:
        chunks = [event.chunk for event in stream if event.type == "chunk"]
        streamed = stream.get_final_completion()
    assert (outcome(streamed), streamed.nestling) == (outcome(whole), whole.nestling)
    assert streamed.usage == (whole.usage if include_usage else None)
    assert len({ChatCompletionChunk.model_validate(chunk.to_dict()).id for chunk in chunks}) == 1
    assert (chunks[-1].choices == []) == include_usage


def test_a_stream_is_events_that_end_as_openais_do(server):
    response = server.post("/v1/chat/completions", json={"messages": [says("hi\n\ndata: ")], "stream": True})
    assert response.headers["content-type"].startswith("text/event-stream")
    assert re.fullmatch(r"(data: \{.*\}\n\n)+data: \[DONE\]\n\n", response.text)


def test_the_clients_helpers_parse_a_strict_tools_arguments(server):
    class GO(pydantic.BaseModel):
        PLACE: str
        by: str | None

    request = {"model": "any", "messages": [says(DRIVE)], "tools": [openai.pydantic_function_tool(GO)]}
    [call] = server.openai.chat.completions.parse(**request).choices[0].message.tool_calls
    with server.openai.chat.completions.stream(**request) as stream:
        [done] = [event for event in stream if event.type == "tool_calls.function.arguments.done"]
    assert call.function.parsed_arguments == done.parsed_arguments == GO(PLACE="oslo", by=None)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"messages": []}, "messages: "),
        ({"messages": [says(7)]}, "messages.0.content: "),
        ({"tools": [{"type": "function", "name": "GO"}]}, "tools.0: a function is"),
        ({"tools": [HELLO] * 2001}, "at most 2000"),
        ({"tool_choice": "any"}, '"required"'),
        ({"tools": [HELLO], "tool_choice": tool("GO")}, "'GO', which is not in"),
        ({"functions": [{"name": "GO"}]}, 'send "tools"'),
        ({"nestling": {"threshold": 70}}, "nestling.threshold: "),
        ({"nestling": {"treshold": 0.5}}, "the keys are threshold, now, zone, values"),
        ({"nestling": {"zone": "Mars/Olympus"}, "stream": True}, "Mars/Olympus"),
    ],
)
def test_a_bad_request_is_the_clients_own_error(server, change, named):
    with pytest.raises(openai.BadRequestError) as refusal:
        server.openai.chat.completions.create(model="any", messages=[says("hi")], extra_body=change)
    assert (named in refusal.value.body["message"], refusal.value.type) == (True, "invalid_request_error")


def test_other_refusals_have_openais_form_too(server):
    with pytest.raises(openai.NotFoundError) as refusal:
        server.openai.embeddings.create(model="any", input="hi")
    assert refusal.value.body["message"] == "Not Found"
    assert server.upload("/v1/chat/completions", b"", 2**30).recv(12) == b"HTTP/1.1 413"


@pytest.fixture(scope="module")
def home(running, tools_model):
    """These tests log less than a pipe holds."""
    with running(tools_model, "--log-texts", "--threshold", "0.2") as server:
        yield server


STOP_AND_OFF = [("stop_music", {}), ("set_light", {"room": "bank", "on": False})]


def test_several_calls_are_sent_together_or_not_at_all(home):
    text = "stop and bank off"
    whole = ask(home, text)
    with home.openai.chat.completions.stream(model="any", messages=[says(text)]) as stream:
        assert outcome(stream.get_final_completion()) == outcome(whole) == STOP_AND_OFF
    assert len({call.id for call in whole.choices[0].message.tool_calls}) == 2
    assert outcome(ask(home, text, parallel_tool_calls=False)) == "several_calls"
    assert outcome(ask(home, "stop", parallel_tool_calls=False)) == STOP_AND_OFF[:1]
    assert outcome(ask(home, text, tools=[tool("set_light"), OTHER])) in ("low_confidence", "not_offered")


def test_a_text_for_no_tool_gets_a_call_only_on_demand(home):
    stop = tool("stop_music")
    assert (
        outcome(ask(home, "good morning"))
        == outcome(ask(home, "good morning", tools=[stop]))
        == "out_of_scope"
    )
    assert outcome(ask(home, "good morning", tools=[stop, OTHER], tool_choice="required")) == "out_of_scope"
    assert outcome(ask(home, "good morning", tools=[stop], tool_choice="required")) == STOP_AND_OFF[:1]


def test_not_even_a_demanded_call_is_sent_without_an_argument(home):
    answer = ask(home, "stop", tool_choice=tool("set_alarm"))
    assert outcome(answer) == "missing_argument"
    assert answer.nestling["calls"] == [{"name": "set_alarm", "arguments": ANY, "missing": ["time"]}]
    for version, expected in [
        (tool("set_alarm", time=STRING), "missing_argument"),
        (tool("set_alarm", loud=STRING), [("set_alarm", {})]),
    ]:
        assert outcome(ask(home, "stop", tools=[version], tool_choice="required")) == expected


def test_value_lists_count_for_one_request_on_every_route(home):
    values = {"room": {"Riverside": ["bank"]} | {f"room {number}": [] for number in range(2000)}}
    query = {"text": "bank on", "values": values}
    assert home.post("/parse", json=query).json()["children"][0]["value"] == "Riverside"
    assert home.post("/call", json=query).json()["calls"][0]["arguments"]["room"] == "Riverside"
    assert outcome(ask(home, "bank on", {"values": values}))[0][1]["room"] == "Riverside"
    assert outcome(ask(home, "bank on"))[0][1]["room"] == "bank"
    for wrong, named in [({"rom": []}, "'room'"), ({"room": "hall"}, "a list"), ({"room": [[]]}, "a list")]:
        refusal = home.post("/call", json={"texts": [], "values": wrong})
        assert (refusal.status_code, named in refusal.text) == (422, True)
        with pytest.raises(openai.BadRequestError, match=named):
            ask(home, "bank on", {"values": wrong})


def test_what_every_route_logs_reads_back_as_calls(home, tmp_path):
    import tiny

    when = {"now": "2030-01-02T05:00:00", "zone": "Asia/Tokyo"}
    for path in ("/parse", "/call", "/model/parse"):
        home.post(path, json={"text": "labs off"})
    ask(home, "wake me at 7 am", when)
    home.post("/call", json={"text": "the end"})
    lines = takewhile(lambda line: b"the end" not in line, home.process.stdout)
    (tmp_path / "log.jsonl").write_bytes(b"".join(lines))
    *_, first, second, third, alarm = nestling.read(tmp_path / "log.jsonl", tools=tiny.TOOLS).examples
    assert first.calls == second.calls == third.calls
    assert [(call.name, call.arguments["room"]) for call in first.calls] == [("set_light", "labs")]
    assert (alarm.calls[0].name, alarm.now.isoformat()) == ("set_alarm", "2030-01-02T05:00:00+09:00")


def test_the_manuals_lines_fall_back_to_a_large_model(server, monkeypatch):
    asked = []

    class Large(BaseHTTPRequestHandler):
        def do_POST(self):
            asked.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": says("Sunny.", "assistant")}]}).encode())

    manual = (Path(__file__).parents[2] / "docs" / "serving.md").read_text("utf-8")
    [lines] = re.findall(r"```python\n(from openai.*?)```", manual, re.DOTALL)
    with HTTPServer(("127.0.0.1", 0), Large) as large:
        threading.Thread(target=large.handle_request, daemon=True).start()
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{large.server_port}")
        monkeypatch.setenv("OPENAI_API_KEY", "none")
        monkeypatch.setenv("no_proxy", "*")
        assert "http://localhost:5005" in lines
        exec(lines.replace("http://localhost:5005", server.url), program := {})
        request = {"model": "large", "messages": [says(DRIVE)], "tools": [HELLO, OTHER]}
        with program["small"], program["large"]:
            assert outcome(program["complete"](**request | {"tools": [GO]})) == [TO_OSLO]
            assert program["complete"](**request).choices[0].message.content == "Sunny."
    assert asked == [request]


def test_a_threshold_that_is_no_confidence_is_refused(run, model):
    status, _, said = run("serve", model, "--port", 0, "--threshold", 70)
    assert (status, said) == (1, "error: the threshold is a confidence, from 0 to 1; not 70.0\n")
