"""A tiny model that is trained on templates, through the commands and in Python."""

import json
import subprocess
import sys

import pytest
import tiny

import nestling
from nestling.runtime.folder import read_manifest

TEMPLATES = """
intents:
  GO:
    - drive to {place}
    - sentences: ["way to {place}"]
      slots: {mode: walk}
    - sentences: ["way near {place}"]
      slots: {mode: bus}
    - the dinner party
  CHANGE:
    - good {up:step}
    - cold {down:step}
    - "{half:step} dinner"
    - the dinner party
  ASK:
    - is the bank {shop:state}
    - is the party {sensor:state}
    - the dinner party
lists:
  place: {Oslo: [acme], Rome: []}
  up: {range: {from: 1, to: 9, words: false}}
  down: {range: {from: 1, to: 9, words: false, multiplier: -1}}
  half: {values: [{in: half, out: 30}]}
  shop: [big]
  sensor: {values: [{in: big, out: "on"}]}
"""
BRIEF = tiny.small(training={"updates": 2, "batch_size": 8})


@pytest.fixture(scope="module")
def folder(encoder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("templates")
    (folder / "home.yaml").write_text(TEMPLATES)
    config = tiny.small(training={"updates": 150, "batch_size": 32})
    nestling.train(
        folder / "home.yaml", output=folder / "model", encoder=encoder(), config=config, quiet=True
    )
    return folder


@pytest.fixture(scope="module")
def parser(folder):
    return nestling.load(folder / "model", turn_away=0)


@pytest.mark.parametrize(
    ("text", "name", "arguments"),
    [
        ("drive to oslo", "GO", {"place": "Oslo"}),
        ("drive to acme", "GO", {"place": "Oslo"}),
        ("drive to rmoe", "GO", {"place": "Rome"}),
        ("drive to rxxe", "GO", {"place": "rxxe"}),
        ("way to rome", "GO", {"place": "Rome", "mode": "walk"}),
        ("way near rome", "GO", {"place": "Rome", "mode": "bus"}),
        ("good 7", "CHANGE", {"step": 7}),
        ("cold 7", "CHANGE", {"step": -7}),
        ("half dinner", "CHANGE", {"step": 30}),
        ("is the bank big", "ASK", {"state": "big"}),
        ("is the party big", "ASK", {"state": "on"}),
    ],
)
def test_a_call_has_the_values_that_its_template_gives(parser, text, name, arguments):
    assert parser.call(text).calls == (nestling.Call(name, arguments),)


def test_a_text_is_turned_away_if_no_intent_is_likelier_than_the_rest(folder, parser):
    usual = nestling.load(folder / "model")
    assert usual.parse("the dinner party").out_of_scope
    assert not parser.parse("the dinner party").out_of_scope
    assert not usual.parse("drive to oslo").out_of_scope
    assert not usual.parse("drive to oslo", intents=["ASK"]).out_of_scope


def test_a_calls_own_list_comes_first(parser):
    answer = parser.call("drive to acme", values={"place": {"Paris": ["acme"]}})
    assert answer.calls[0].arguments == {"place": "Paris"}


def test_gold_that_cannot_give_fixed_slots_is_scored_without_them(parser):
    assert nestling.evaluate(parser, tiny.trees(["[IN:GO way to [SL:place rome ] ]"])).exact_match == 1


def test_drawn_sentences_are_called_no_fair_test(folder, run):
    record = read_manifest(folder / "model").training
    assert (record["templates"], record["dev_is_drawn"], record["judges_scope"]) == (11, True, True)
    for command in (["check"], ["convert", "--to", "top"], ["evaluate", folder / "model"]):
        status, output, said = run(*command, folder / "home.yaml")
        assert status == 0
        assert "drawn from 11 templates. They are no fair dev or test data" in output + said
    status, _, said = run("check", folder / "home.yaml", "--folds", 2)
    assert status == 1
    assert "give real examples" in said


def test_real_examples_beside_templates_are_the_dev_data(folder, encoder, tmp_path):
    real = [f"[IN:HELLO hi {number} ]" for number in range(200)]
    (tmp_path / "real.txt").write_text("\n".join(real))
    paths = [folder / "home.yaml", tmp_path / "real.txt"]
    nestling.train(paths, output=tmp_path / "model", encoder=encoder(), config=BRIEF, quiet=True)
    manifest = read_manifest(tmp_path / "model")
    assert manifest.schema.intents == ["ASK", "CHANGE", "GO", "HELLO"]
    assert (manifest.training["dev_examples"], manifest.training["dev_is_drawn"]) == (20, False)


def test_fixed_slots_need_the_span_model(folder, tmp_path):
    with pytest.raises(nestling.NestlingError, match="fixed slots need the span model"):
        nestling.train(folder / "home.yaml", output=tmp_path / "model", model="rine")


def test_parsing_imports_nothing_that_only_templates_need(folder):
    code = (
        f"import sys, json, nestling; nestling.load({str(folder / 'model')!r}).parse('good 7');"
        "print(json.dumps(sorted(sys.modules)))"
    )
    modules = json.loads(subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout)
    assert not {"hassil", "unicode_rbnf", "yaml", "torch"} & set(modules)
