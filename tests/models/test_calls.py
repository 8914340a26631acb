"""A model of tools: trained on texts with calls, it answers with calls that fit the schemas."""

import json

import jsonschema
import pytest
import tiny
from hypothesis import given, settings
from hypothesis import strategies as st

import nestling
from nestling.calls.validation import json_schema
from nestling.runtime.parser import model_of

WORDS = sorted({word for text in tiny.CALLS for word in text.split()} | {"blue", "12", "0", "party"})


@pytest.fixture(scope="module")
def parser(tools_model):
    return nestling.load(tools_model, turn_away=0)


def arguments(answer):
    return [call.arguments for call in answer.calls]


def test_it_learns_its_examples_as_calls(parser, tmp_path):
    assert nestling.evaluate(parser, tiny.save_calls(tmp_path / "calls.jsonl")).exact_match == 1


def test_an_answer_has_typed_values_defaults_and_its_tree(parser):
    answer = parser.call("wake me at 7 am")
    assert answer.calls == (nestling.Call("set_alarm", {"time": "07:00", "repeats": 1}),)
    assert answer.tree.find("time").text == "7 am" and 0 < answer.confidence <= 1
    assert arguments(parser.call("wake me at 6 pm two times")) == [{"time": "18:00", "repeats": 2}]


def test_each_call_has_its_own_choice_and_both_have_the_words_that_they_share(parser):
    assert arguments(parser.call("fair on and labs off")) == [
        {"room": "fair", "on": True},
        {"room": "labs", "on": False},
    ]
    assert [own["colour"] for own in arguments(parser.call("bank and fair on in red"))] == ["red", "red"]


def test_a_text_with_no_call_is_out_of_scope(parser):
    answer = parser.call("good morning").to_dict()
    assert (answer["calls"], answer["out_of_scope"]) == ([], True)


def test_an_enum_value_that_no_example_shows_is_found_from_its_name(parser):
    assert arguments(parser.call("the labs on in dark blue"))[0]["colour"] == "dark_blue"


def test_a_required_argument_that_was_not_said_is_named_and_never_made_up(parser):
    (call,) = parser.call("bank off", intents=["set_alarm"]).guess
    assert (call.name, call.missing, "time" in call.arguments) == ("set_alarm", ("time",), False)


def test_a_limit_on_functions_holds_among_several_calls_and_lowers_the_confidence(parser):
    free, limited = (parser.call("stop and bank off", intents=own) for own in (None, ["set_light"]))
    assert {call.name for call in limited.guess} == {"set_light"}
    assert limited.confidence < free.confidence / 2


def test_lists_given_with_a_call_give_values_and_are_read_again_once_changed(parser, model):
    lists = {"room": {"room_7": ["bank"]}}
    assert arguments(parser.call("bank on", values=lists))[0]["room"] == "room_7"
    lists["room"]["room_7"][0] = "fair"
    assert arguments(parser.call("bank on", values=lists))[0]["room"] == "bank"
    assert nestling.load(model).parse("rome", values={"PLACE": ["Rome"]}).find("PLACE").value == "Rome"


def test_a_listed_number_serves_a_string_and_a_synonym_of_two_values_gives_neither(parser):
    for rooms, wanted in (({7: ["bank"]}, "7"), ({"a": ["bank"], "b": ["bank"]}, "bank")):
        assert arguments(parser.call("bank on", values={"room": rooms}))[0]["room"] == wanted


def test_a_listed_value_guides_the_search(parser):
    text = "the big party on"
    before, after = (parser.parse(text, values=own).find("room") for own in (None, {"room": ["party"]}))
    assert after.text == "party" and after.confidence > before.confidence


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"rooom": ["hall"]}, "did you mean 'room'"),
        ({"room": "hall"}, "must be a list"),
        ({"room": {"hall": "lobby"}}, "must be a list"),
        (["hall"], "must map"),
        ({"room": ["x"] * 200_001}, "more than 200,000"),
    ],
)
def test_a_wrong_list_is_refused(values, message, parser):
    with pytest.raises(nestling.OptionError, match=message):
        parser.call("bank on", values=values)


@settings(max_examples=150)
@given(words=st.lists(st.sampled_from(WORDS), min_size=1, max_size=9))
def test_any_text_gives_calls_that_fit_their_schemas_and_copy_their_strings(parser, words):
    tools = {tool.name: tool for tool in model_of(parser).pipeline.schema.tools}
    answer = parser.call(" ".join(words))
    for call in answer.guess:
        schema = json_schema(tools[call.name])
        jsonschema.validate(
            call.arguments, schema | {"required": [*set(schema["required"]) - set(call.missing)]}
        )
        assert call.arguments.get("room", "") in answer.text
    for node in answer.tree.walk():
        names = [child.label for child in node.children]
        if node.label in tools:
            assert len(set(names)) == len(names) and set(names) <= set(tools[node.label].named)


def test_aligned_trees_can_be_corrected_and_trained_on(tools_model, tmp_path):
    dataset = nestling.read(tiny.save_calls(tmp_path / "calls.jsonl"), tools=tiny.TOOLS)
    (tmp_path / "trees.jsonl").write_text("\n".join(json.dumps(tree.to_dict()) for tree in dataset))
    config = {"training": {"updates": 1, "learning_rate": 0, "head_learning_rate": 0}}
    given = {"tools": tiny.TOOLS, "init": tools_model, "config": config, "output": tmp_path / "model"}
    parser = nestling.train(tmp_path / "trees.jsonl", **given)
    assert arguments(parser.call("fair off")) == [{"room": "fair", "on": False}]


def test_trees_of_other_intents_beside_the_calls_are_out_of_scope(tools_model, tmp_path):
    (tmp_path / "trees.txt").write_text("[IN:chat he likes [SL:SORT jazz ] ]\n[IN:chat hi ]")
    data = [tiny.save_calls(tmp_path / "calls.jsonl"), tmp_path / "trees.txt"]
    config = {"training": tiny.SMALL["training"] | {"updates": 40}}
    parser = nestling.train(
        data, tools=tiny.TOOLS, init=tools_model, config=config, output=tmp_path / "model"
    )
    assert parser.parse("hi", intents=["chat"]).out_of_scope


def test_calls_need_their_tools_and_the_span_family(tmp_path):
    calls = tiny.save_calls(tmp_path / "calls.jsonl")
    with pytest.raises(nestling.DataError, match=r"calls\.jsonl:1: calls need their tools"):
        nestling.train(calls, output=tmp_path / "model")
    with pytest.raises(nestling.SettingsError, match="calls need the span model, not rine"):
        nestling.train(calls, tools=tiny.TOOLS, model="rine", output=tmp_path / "model")


def test_a_model_of_trees_gives_calls_too(model):
    (call,) = nestling.load(model).call("way to the party").calls
    assert call == nestling.Call("GO", {"PLACE": {"name": "EVENT", "arguments": {"SORT": "party"}}})
