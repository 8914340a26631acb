"""From examples to a model's tools, and from a tree to arguments, with no network between."""

import json
from datetime import datetime
from types import SimpleNamespace

import pytest
import tiny

import nestling
from nestling.decoding.spelling import Speller
from nestling.outline import outline_of
from nestling.schema import Schema
from nestling.settings import Settings
from nestling.values.declared import learn_gazetteer
from nestling.values.filling import Values

NOW = "2026-03-26T15:00:00+01:00"
STRING, INTEGER = {"type": "string"}, {"type": "integer"}


def tool(name, /, *required, **properties):
    return {"name": name, "parameters": {"type": "object", "properties": properties, "required": required}}


TOOLS = [
    tool("pizza", "toppings", toppings={"type": "array", "items": {"enum": ["ham"]}}, count=INTEGER),
    tool("book", rooms=INTEGER, adults=INTEGER, day=STRING),
    tool("ship", to=STRING, options={"type": "object", "properties": {"express": {"type": "boolean"}}}),
    tool("timer", minutes={"type": "number"}),
    tool("fan", level={"enum": [1, 2, 3]}, name={"enum": ["warm_white"]}),
    tool("park", level=STRING, name=STRING),
]
ROWS = {
    "a pizza": ("pizza", {"toppings": [], "count": 1}),
    "2 rooms for 2 adults tomorrow morning": ("book", {"adults": 2, "rooms": 2, "day": "2026-03-27"}),
    "rush it to Oslo": ("ship", {"to": "Oslo", "options": {"express": True}}),
    "ship it to Daniel": ("ship", {"to": "Danielle"}),
    "wait 5 minutes": ("timer", {"minutes": 5}),
    "fan on two, warm white": ("fan", {"level": 2, "name": "warm_white"}),
    "park on B as Ida": ("park", {"level": "B", "name": "Ida"}),
}


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    path = tmp_path_factory.mktemp("arguments") / "calls.jsonl"
    rows = (
        {"text": text, "calls": [{"name": name, "arguments": own}], "now": NOW}
        for text, (name, own) in ROWS.items()
    )
    path.write_text("\n".join(map(json.dumps, rows)))
    return nestling.read(path, tools=TOOLS)


def answer(dataset, tree):
    schema = Schema.with_choices(list(map(outline_of, dataset)), dataset.tools)
    gazetteer = learn_gazetteer(dataset, dataset.examples, print)
    values = Values(
        SimpleNamespace(schema=schema, gazetteer=gazetteer, speller=Speller(), settings=Settings()), {}
    )
    return values.answer(values.fill(tree, datetime.fromisoformat(NOW)))


def test_each_aligned_tree_reads_back_as_its_calls_but_one_slip_rewrites_no_string(dataset):
    found = {tree.text: answer(dataset, tree).calls for tree in dataset}
    wanted = ROWS | {"ship it to Daniel": ("ship", {"to": "Daniel"})}
    assert found == {text: (nestling.Call(*call),) for text, call in wanted.items()}
    assert [finding.detail for finding in dataset.findings] == ["ship.to = Danielle"]


def test_of_equal_values_each_goes_beside_its_name(dataset):
    assert str(dataset.examples[1].tree).startswith("[IN:book [SL:rooms 2 ] rooms for [SL:adults 2 ] adults")


@pytest.mark.parametrize(
    ("line", "arguments"),
    [
        ("[IN:book [SL:day tonight ] ]", {"day": "2026-03-26"}),
        ("[IN:book a week from [SL:day Friday ] ]", {"day": "2026-04-03"}),
        ("[IN:timer wait [SL:minutes an hour ] and a half please ]", {"minutes": 90}),
        ("[IN:book [SL:rooms twenty ] [SL:adults two ] ]", {"rooms": 20, "adults": 2}),
        ("[IN:fan [SL:level three ] ]", {"level": 3}),
        ("[IN:park [SL:level 2 ] as [SL:name Warm White ] ]", {"level": "2", "name": "Warm White"}),
    ],
)
def test_a_slots_words_give_the_whole_value_in_its_parameters_type(line, arguments, dataset):
    found = answer(dataset, tiny.trees([line])[0])
    assert found.calls[0].arguments == arguments
    assert all(node.text == found.text[node.start : node.end] for node in found.tree.walk())


def test_trees_that_were_written_out_keep_their_dates_relative(dataset, tmp_path):
    (tmp_path / "trees.jsonl").write_text("\n".join(json.dumps(tree.to_dict()) for tree in dataset))
    again = nestling.read(tmp_path / "trees.jsonl", tools=TOOLS)
    assert again.tools[1].named["day"].type == "date"


def test_calls_without_their_tools_are_not_converted_or_passed_in_silence(run, tmp_path):
    calls = tiny.save_calls(tmp_path / "calls.jsonl")
    assert "calls need their tools" in run("check", calls)[2]
    status, _, said = run("convert", calls, "--to", "json")
    assert status == 1 and "calls need their tools" in said
