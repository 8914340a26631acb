"""Texts with their calls, chat logs, and value lists."""

import json
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from formats.checks import lines_of, refusal

import nestling
from nestling import Answer, Call, DataError
from nestling.dataset import ListedValue
from nestling.formats import read, read_value_lists, scan, with_tools

LIGHT = {"name": "set_light", "arguments": {"room": "hall", "on": True}}
CALLING = {"role": "assistant", "tool_calls": [{"function": LIGHT}]}
EXPECTED = [
    ("hall light on, in red", (Call("set_light", {"room": "hall", "on": True, "colour": "red"}),), None),
    (
        "remind Zoë tomorrow",
        (Call("remind", {"day": "2026-03-27", "people": [{"name": "Zoë"}]}),),
        datetime.fromisoformat("2026-03-26T09:30:00+01:00"),
    ),
    ("who are you?", (), None),
]


def rows(dataset):
    return [(example.tree.text, example.calls, example.now) for example in dataset.examples]


def row(name, missing=(), **arguments):
    return {"text": "do it", "calls": [{"name": name, "arguments": arguments, "missing": list(missing)}]}


def says(role, words):
    return {"role": role, "content": words}


@pytest.mark.parametrize("name", ["calls.jsonl", "openai.jsonl"])
def test_calls_are_read_before_after_or_without_their_tools(name, samples):
    calls, tools = samples / name, samples / "tools.json"
    for dataset in (read(calls, tools), read(tools, calls), read(calls, tools=tools), read(calls)):
        assert (rows(dataset), dataset.findings) == (EXPECTED, ())


@pytest.mark.parametrize(
    ("record", "phrase"),
    [
        (row("set_lights"), "set_lights; is it set_light?"),
        (row("set_light", room="a", on=True, color="red"), "set_light.color; is it colour?"),
        (row("set_light", room="a", on=True, colour="Red"), "is it red?"),
        (row("set_light", ["room"]), "set_light.on"),
        (row("set_light", room="a", on=1), "not of type 'boolean'"),
        (row("set_light", room=None, on=True), "not of type 'string'"),
        (row("set_light", room="a", on=True, level=11), "maximum of 10"),
        (row("set_light", room="a", on=True, level=float("nan")), "NaN"),
        (row("remind", day="2026-02-30"), "ISO 8601 date"),
        (row("remind", people=[{"name": "ida"}]), "does not match"),
        (row("remind", people=[{"urgent": True}]), "remind.people.name"),
        (row("remind", people=[{"name": "A"}] * 3), "too long"),
        ({"text": "a"}, '"calls" is missing'),
        ({"text": "a", "calls": [{"name": "remind", "args": {}}]}, "a call must be"),
        ({"text": "a", "calls": [{"name": "remind", "arguments": "{'day'"}]}, "not one JSON object"),
        (row("remind") | {"now": "26/03/2026"}, '"now" must be'),
        (row("remind") | {"now": "2026-03-26", "zone": "Oslo"}, '"zone" must be'),
    ],
)
def test_a_wrong_example_is_an_error_at_its_line(record, phrase, samples, saved):
    path = saved([row("remind"), record])
    said = refusal(path, samples / "tools.json")
    assert said.startswith(f"{path}:2: ") and phrase in said
    assert len(scan(path, samples / "tools.json")) == 1


@pytest.mark.parametrize(
    ("schema", "good", "bad"),
    [
        ({"type": "number", "multipleOf": 0.1}, 0.3, 0.35),
        ({"type": "string", "format": "time"}, "18:30", "25:00"),
        ({"type": "string", "format": "date-time"}, "2026-03-26T18:30:00", "2026-03-26"),
        ({"type": "string", "format": "duration"}, "P1DT1.5H", "PT"),
        ({"type": "string", "pattern": "^(a|a)+$"}, "aa", "a" * 60 + "!"),
    ],
)
def test_bounds_and_formats_hold(schema, good, bad, saved):
    tool = {"name": "f", "parameters": {"properties": {"p": schema}}}
    assert lines_of(scan(saved([row("f", p=good), row("f", p=bad)]), tools=tool), "breaks") == [2]


def test_answers_are_examples(samples, saved):
    tree = nestling.Tree("lights on", "set_light", "intent", 0, 9, confidence=0.5)
    calls = (Call("set_light", {"on": True}, ("room",)), Call("remind", {"people": [{}]}, ("people.name",)))
    corrected = {"text": "hall on", "calls": [LIGHT | {"missing": ["room"]}]}
    lines = [Answer(tree, calls).to_dict(), corrected, {"text": "hm", "calls": [], "out_of_scope": True}]
    dataset = read(saved(lines), samples / "tools.json")
    assert [example.calls for example in dataset.examples] == [calls, (Call(**LIGHT),), ()]
    assert not dataset.findings


def test_calls_are_checked_against_tools_that_come_later(samples, tmp_path):
    def set_light(room: str, on: bool): ...

    calls, tools = read(samples / "calls.jsonl"), scan(samples / "tools.json").tools
    assert with_tools(calls, tools).tools == tools
    with pytest.raises(DataError, match=r"calls.jsonl:2: a call names no known tool"):
        with_tools(calls, tools[:1])
    for data in (calls, samples / "calls.jsonl"):
        with pytest.raises(DataError, match=r"calls.jsonl:1: .*set_light.colour"):
            nestling.train(data, tools=[set_light], output=tmp_path / "model")


def test_only_the_opening_of_a_conversation_is_an_example(saved):
    ask, result = says("user", "hall on"), says("tool", "done")
    conversations = [
        [says("system", "Be brief."), says("assistant", "Hello"), ask, says("assistant", "Yes"), CALLING],
        [ask, CALLING, result, CALLING, result, says("user", "again"), CALLING],
        [ask],
        [ask, CALLING | {"weight": 0}],
        [says("user", [{"type": "text", "text": "this"}, {"type": "image_url"}]), CALLING],
        [ask, says("assistant", [{"type": "tool_use", "name": "set_light"}])],
        [ask, says("assistant", None)],
    ]
    dataset = scan(saved([{"messages": messages} for messages in conversations]))
    assert rows(dataset) == [("hall on", (Call(**LIGHT),), None)] * 2
    phrases = ("later turn", "follows a tool's", "does not open", "weight", "image", "Anthropic", "no words")
    assert [lines_of(dataset, phrase) for phrase in phrases] == [[2], [2], [3], [4], [5], [6], [7]]
    assert lines_of(dataset, "system messages, the assistant's greetings, tools' results") == [None]


def test_a_log_converts_to_calls(samples, saved, run):
    status, out, _ = run("convert", samples / "openai.jsonl", "--to", "calls")
    assert (status, out) == (0, (samples / "calls.jsonl").read_text("utf-8"))
    zoned = saved([row("remind") | {"now": "2026-03-28T12:00", "zone": "Europe/Oslo"}])
    _, out, said = run("convert", zoned, samples / "trees.txt", "--to", "calls")
    [example] = read(saved(out)).examples
    assert (example.now.hour, example.now.tzinfo) == (12, ZoneInfo("Europe/Oslo"))
    assert "3 times, the calls format cannot hold an example that has a tree and no calls" in said


def test_value_lists_are_the_same_in_json_and_yaml(samples, saved):
    lists = {
        "room": {"hall": ["lobby", "front room"], "Zoë's room": []},
        "colour": ["red", "no"],
        "level": [1, 2.5, "007"],
    }
    for path in (samples / "values.yml", saved(json.dumps(lists))):
        assert read_value_lists(path) == lists
        assert scan(path).values == (
            ListedValue("room", "hall", ("lobby", "front room")),
            ListedValue("room", "Zoë's room"),
            *(ListedValue(name, value) for name in ("colour", "level") for value in lists[name]),
        )


@pytest.mark.parametrize(
    ("content", "phrase"),
    [
        ('{"room": "hall"}', "1: a value list must be"),
        ('{"room": ["hall", ""]}', "1: a value or synonym must be"),
        ("room:\n  hall: [{a: b}]\n", "2: a value or synonym must be"),
        ("room: [hall]\nroom: [den]\n", "2: a key is there twice"),
        ("room:\n  - hall\n - den\n", "3: this is not valid YAML"),
    ],
)
def test_a_wrong_value_list_is_an_error_at_its_line(content, phrase, saved):
    with pytest.raises(DataError, match=phrase):
        read_value_lists(saved(content))
    assert phrase in refusal(saved(content), format="values")


@pytest.mark.parametrize(
    ("path", "examples", "without_calls", "tools"),
    [
        ("orders/burger", 161, 0, 3),
        ("orders/sub", 153, 0, 3),
        ("formats/openai/drone.jsonl", 35, 0, 16),
        ("formats/openai/stock.jsonl", 24, 12, 2),
    ],
)
def test_public_calls_are_read_whole(path, examples, without_calls, tools, shared):
    dataset = read(shared / "data" / path)
    found = len(dataset), sum(not example.calls for example in dataset.examples), len(dataset.tools)
    assert found == (examples, without_calls, tools)
