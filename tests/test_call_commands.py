"""The commands on calls, and on trees with choices."""

import json
import re
import sys

import pytest
import tiny
from rich.console import Console

import nestling
from nestling.calls.answers import Answer, Call
from nestling.dataset import Example, Place
from nestling.drawing import draw_answer, draw_scores, list_misses, report_html
from nestling.scoring import Miss, score
from nestling.tree import NO_INTENT, Label, Span, assemble

CHOSEN = assemble(
    "no onion please",
    Label("intent", "order"),
    [Span(Label("slot", "topping"), 0, 8, choices={"without": True})],
    choices={"sides": ["fries", 2]},
)


@pytest.fixture
def write(tmp_path):
    def write(name, *rows):
        (tmp_path / name).write_text("".join(f"{json.dumps(row)}\n" for row in rows))
        return tmp_path / name

    return write


def line(text, name, **arguments):
    return {"text": text, "calls": [{"name": name, "arguments": arguments}]}


def tool(name, **properties):
    return {"name": name, "parameters": {"type": "object", "properties": properties}}


def rows(printed):
    return [" ".join(row.split()) for row in printed.splitlines()]


def shown(renderable):
    with (console := Console(width=100, color_system=None)).capture() as captured:
        console.print(renderable)
    return rows(captured.get())


GOLD = [
    line("drive to oslo today", "GO", TIME="Today", PLACE="Oslo"),
    line("any jazz dinner", "EVENT", SORT=["dinner", "jazz"]),
    line("any party tonight ?", "EVENT", SORT=["party"], TIME="tonight"),
    line("rome", "GO", PLACE="<b>paris"),
]


def test_parse_writes_calls_that_are_gold_for_the_same_model(run, model, write, tmp_path):
    texts = [row["text"] for row in GOLD]
    status, out, _ = run("parse", model, *texts, "--to", "calls", "--turn-away", 0)
    answers = list(map(json.loads, out.splitlines()))
    assert status == 0 and answers == [nestling.load(model, turn_away=0).call(t).to_dict() for t in texts]
    assert nestling.evaluate(nestling.load(model, turn_away=0), write("own.jsonl", *answers)).exact_match == 1
    out = run("parse", model, *texts, "--to", "calls", "--turn-away", 0, "--least-sure", 1)[1]
    assert json.loads(out) == min(answers, key=lambda answer: answer["confidence"])


def test_parse_refuses_what_calls_cannot_hold_and_broken_lists(run, model, write):
    status, _, said = run("parse", model, "hi", "--to", "calls", "--alternatives", 1)
    assert status == 2 and "alternatives" in said
    status, _, said = run("parse", model, "hi", "--values", write("values.json", {"PLACE": "oslo"}))
    assert status == 1 and "values.json:1: a value list must be" in said


def test_evaluate_scores_a_model_of_trees_on_calls(run, model, write, tmp_path):
    gold = write("gold.jsonl", *GOLD)
    status, out, said = run("evaluate", model, gold, "--turn-away", 0, "--report", tmp_path / "report.html")
    assert (status, said) == (0, "")
    assert {"Wholly right 75.0% 3 4", "GO.PLACE 50.0% 50.0% 50.0% 2 2"} <= set(rows(out))
    page = (tmp_path / "report.html").read_text("utf-8")
    assert [re.sub("<.*?>", "", call) for call in re.findall('nl-wrong">(.*?)</code>', page)] == [
        "GO(PLACE=&quot;&lt;b&gt;paris&quot;)",
        "GO(PLACE=&quot;rome&quot;)",
    ]
    assert re.findall(r"<option value=\"\d+\">(.*?)<", page) == ["GO.PLACE (1)"]


def test_against_lists_the_calls_that_were_fixed(run, model, tools_model, write):
    wanted = line("fair off", "set_light", room="fair", on=False)
    arguments = ("evaluate", tools_model, write("gold.jsonl", wanted), "--turn-away", 0, "--against", model)
    [fixed] = json.loads(run(*arguments, "--json")[1])["against"]["fixed"]
    assert fixed["wanted"] == wanted and fixed["got"]["calls"] != wanted["calls"]
    assert 'wanted set_light(room="fair", on=false)' in rows(run(*arguments)[1])


def test_evaluate_holds_gold_to_the_models_tools(run, tools_model, write, tmp_path):
    gold = tiny.save_calls(tmp_path / "calls.jsonl")
    scores = nestling.evaluate(nestling.load(tools_model, turn_away=0), gold)
    assert scores.exact_match == scores.calls.f1 == 1
    status, _, said = run(
        "evaluate", tools_model, write("bad.jsonl", line("hi", "set_light", room="a", on=3))
    )
    assert status == 1 and "bad.jsonl:1" in said and "set_light.on" in said


def test_gold_that_cannot_be_aligned_is_a_miss_and_no_warning(run, tools_model, write):
    tools = write("tools.json", tool("set_light", room={"type": "string"}, on={"type": "boolean"}))
    gold = write("gold.jsonl", line("bank on", "set_light", room="kitchen", on=True))
    status, out, said = run("evaluate", tools_model, tools, gold, "--json")
    assert (status, json.loads(out)["exact_match"], said) == (0, 0, "")


def test_each_row_is_parsed_at_its_own_time(tools_model, write):
    parser = nestling.load(tools_model, resolvers={"room": lambda text, now: f"{text} {now.year}"})
    gold = [
        line("bank on", "set_light", room=f"bank {year}", on=True) | {"now": f"{year}-03-26T09:00Z"}
        for year in (2001, 2002)
    ]
    assert nestling.evaluate(parser, write("gold.jsonl", *gold)).exact_match == 1


def test_a_model_of_tools_writes_calls_and_draws_them_on_a_terminal(run, tools_model, monkeypatch):
    assert json.loads(run("parse", tools_model, "fair off")[1])["calls"] == tiny.CALLS["fair off"]
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "dumb")
    *tree, call = rows(run("parse", tools_model, "fair off")[1])
    assert "on=false" in tree[0] and call == '=> set_light(room="fair", on=false)'


def test_values_serve_every_form_and_every_process(run, tools_model, write, tmp_path, monkeypatch):
    values = write("values.json", {"room": {"room-7": ["fair"]}})
    assert '"value": "room-7"' in run("parse", tools_model, "fair off", "--to", "json", "--values", values)[1]
    (tmp_path / "texts.txt").write_text("fair off\n")
    monkeypatch.setattr("nestling.cli.parsing.BYTES_WORTH_PROCESSES", 0)
    out = run("parse", tools_model, "--input", tmp_path / "texts.txt", "--values", values, "--threads", 2)[1]
    assert json.loads(out)["calls"] == [tiny.light("room-7", False)]


def test_the_bracket_form_says_once_that_it_drops_choices(run, tools_model):
    assert (
        run("parse", tools_model, "fair off", "bank on", "--to", "top")[2].count("cannot hold choices") == 1
    )


def test_info_shows_the_tools(run, tools_model):
    assert "Tools set_light(room, on, colour?)" in rows(run("info", tools_model)[1])


def test_score_reads_calls_or_trees_and_fills_defaults(run, write, tmp_path):
    (tmp_path / "gold").mkdir()
    write("gold/tools.json", tool("go", to={"type": "string"}, by={"type": "string", "default": "car"}))
    write("gold/rows.jsonl", *[line("to oslo", "go", to="oslo", by="car")] * 5, {"text": "hm", "calls": []})
    predictions = write(
        "predictions.jsonl",
        line("to  oslo", "go", to="Oslo") | {"confidence": 0.8125},
        {"text": "to oslo", "label": "go", "children": [{"text": "oslo", "label": "to"}]},
        {"text": "to oslo", "calls": [{"name": "go", "arguments": {}, "missing": ["to"]}]},
        {"text": "to oslo", "calls": [{"arguments": 3}]},
        line("to bern", "go", to="oslo"),
        {"text": "hm", "calls": [], "out_of_scope": True, "confidence": 0.9},
    )
    status, out, _ = run("score", tmp_path / "gold", predictions)
    expected = {"Wholly right 50.0% 3 6", "Valid answers 66.7% 4 6", "98% or more 16.7% 0.8125", "go.to 1"}
    assert status == 0 and expected <= set(rows(out))


def test_score_refuses_calls_against_gold_trees(run, write):
    status, _, said = run(
        "score", write("gold.jsonl", CHOSEN.to_dict()), write("got.jsonl", line(CHOSEN.text, "f"))
    )
    assert status == 1 and "has calls where" in said


def test_choices_are_read_back_and_scored_whatever_the_spacing(run, write):
    gold = write("gold.jsonl", CHOSEN.to_dict() | {"intents": {"order": 0.9}})
    dataset = nestling.read(gold)
    assert list(dataset) == [CHOSEN] and not dataset.findings
    got = write("got.jsonl", CHOSEN.to_dict() | {"text": "no onion  please"})
    assert json.loads(run("score", gold, got, "--json")[1])["exact_match"] == 1


@pytest.mark.parametrize("choices", [["on"], {"on": {"a": 1}}, {"on": [[1]]}])
def test_a_malformed_choice_is_an_error_with_its_line(choices, write):
    with pytest.raises(nestling.DataError, match=r"gold.jsonl:2: .*choice"):
        nestling.read(write("gold.jsonl", CHOSEN.to_dict(), CHOSEN.to_dict() | {"choices": choices}))


@pytest.mark.parametrize("form", ["json", "top", "rasa", "conll"])
def test_a_writer_that_cannot_hold_choices_says_so(form, run, write):
    said = run("convert", write("gold.jsonl", CHOSEN.to_dict()), "--to", form)[2]
    assert ("cannot hold a node's choices" in said) == (form != "json")


def test_an_answer_is_drawn_as_its_tree_and_calls():
    calls = (Call("set_light", {"room": "[b]\x1b", "on": False}), Call("dim", {}, ("level",)))
    assert shown(draw_answer(Answer(CHOSEN, calls))) == [
        'IN:order "no onion please" sides=["fries", 2]',
        '└─ SL:topping "no onion" without=true',
        '=> set_light(room="[b]\\u001b", on=false)',
        "=> dim() missing level",
    ]
    assert shown(draw_answer(Answer(CHOSEN, ())))[-1] == "=> no calls"


def test_a_miss_by_a_choice_alone_shows_it():
    gold = Example(CHOSEN, Place("gold"))
    got = assemble(
        CHOSEN.text, CHOSEN.full_label, [Span(Label("slot", "topping"), 0, 8)], None, CHOSEN.choices
    )
    page = report_html([gold], [got], "title")
    assert len(re.findall(r'class="nl-node nl-slot[^"]*nl-wrong', page)) == 2 and "without = true" in page
    assert list_misses("Misses", [Miss(gold, got)], None).count("topping(without=true)") == 1


def test_joined_intents_are_shown_singly():
    trees = [
        assemble("text", Label("intent", name) if name else NO_INTENT, []) for name in ("a+b", "a+c", "")
    ]
    gold, got = [Example(tree, Place("gold")) for tree in trees], [trees[0]] * 3
    printed = shown(draw_scores(score(gold, got)))
    assert {"Single intents 50.0% 75.0% 60.0% 4 6", "IN:b 33.3% 100.0% 50.0% 1 3"} <= set(printed)
    assert not any("+" in row for row in printed)
    assert 'title="wanted IN:c, got IN:b"' in report_html(gold, got, "title")
