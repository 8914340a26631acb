"""`nestling split`, on trees and on calls."""

import json
import random
import shlex
import shutil
from collections import Counter
from pathlib import Path

import pytest
import tiny

import nestling

SAMPLES = Path(__file__).parent / "formats" / "samples"
EXAMPLES = Path(nestling.__file__).parent / "examples"
RASA = """
nlu:
- intent: go
  examples: |
    - to [Bern](city)
    - to [0150](zip)
- lookup: city
  examples: |
    - Oslo
- synonym: Munich
  examples: |
    - München
- regex: zip
  examples: |
    - [0-9]{4}
"""


@pytest.fixture
def split(run, tmp_path):
    """Gives the training and test trees of these lines, and what was said."""

    def split(lines, *flags):
        (tmp_path / "data.txt").write_text("\n".join(lines))
        status, _, said = run("split", tmp_path / "data.txt", "-o", tmp_path / "out", *flags)
        assert status == 0, said
        return *(list(nestling.read(tmp_path / "out" / f"{side}.jsonl")) for side in ("train", "test")), said

    return split


def rows(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


@pytest.mark.parametrize("seed", range(8))
def test_every_intent_gives_its_share_and_nothing_is_lost(seed, split):
    chance = random.Random(seed)
    sizes = {f"I{number}": chance.choice([2, 2, 3, 7, 40]) for number in range(20)}
    lines = [f"[IN:{name} {name} [SL:N {n} ] ]" for name, size in sizes.items() for n in range(size)]
    share = chance.choice([0.1, 0.2, 0.5])
    training, test, _ = split(lines, "--test", share, "--seed", seed)
    assert sorted(tree.to_top() for tree in training + test) == sorted(lines)
    tested = Counter(tree.label for tree in test)
    assert all(abs(tested[name] - share * size) < 1 for name, size in sizes.items())
    assert abs(len(test) - share * len(lines)) <= 1 and {tree.label for tree in training} == set(sizes)


def test_the_seed_alone_decides(split):
    lines = [f"[IN:GO to {n} ]" for n in range(50)]
    first, reordered, other = (
        {tree.text for tree in split(own, "--seed", seed)[1]}
        for own, seed in ((lines, 1), (lines[::-1], 1), (lines, 2))
    )
    assert first == reordered != other


def test_no_text_is_on_both_sides_however_it_is_typed_or_labelled(split):
    forms = ("[IN:GO to café {} ]", "[IN:GO To  CAFÉ, {}! ]", "[IN:EAT to cafe\u0301 {} ]")
    training, test, _ = split([form.format(n) for n in range(20) for form in forms])
    trained, tested = ({tree.text.split()[-1].strip("!") for tree in side} for side in (training, test))
    assert (len(trained), len(tested), len(test)) == (16, 4, 12)


@pytest.mark.parametrize("form", ["[IN:{}+{} text {} ]", "[SL:{} some ] [SL:{} text ] {}"])
def test_joined_intents_and_entities_are_each_spread_evenly(form, split):
    names = ["a", "b", "c", "d", "e"]
    pairs = [(first, second) for first in names for second in names if first < second] * 10
    _, test, _ = split([form.format(*pair, n) for n, pair in enumerate(pairs)])
    counts = Counter(name for tree in test for node in tree.walk() for name in (node.label or "").split("+"))
    assert all(6 <= counts[name] <= 10 for name in names)


def test_an_intent_with_one_text_is_trained_on_and_named(split):
    training, _, said = split(["[IN:RARE hi ]", *(f"[IN:GO to {n} ]" for n in range(9))], "--test", 0.9)
    assert [tree.label for tree in training] == ["RARE", "GO"] and "test example: RARE" in said


@pytest.mark.parametrize("tools", [[], [EXAMPLES / "tools.json"]])
def test_calls_are_kept_as_they_were_written(tools, run, tmp_path):
    given = [row | {"model_labelled": "large"} for row in rows(EXAMPLES / "calls.jsonl")]
    given = [row | {"now": "2026-03-26T09:00:00"} if "now" in row else row for row in given]
    (tmp_path / "calls.jsonl").write_text("\n".join(map(json.dumps, given)))
    status, _, said = run("split", *tools, tmp_path / "calls.jsonl", "-o", tmp_path)
    training, test = rows(tmp_path / "train.jsonl"), rows(tmp_path / "test.jsonl")
    assert status == 0 and f"{len(test)} test examples are model-labelled" in said and 18 <= len(test) <= 22
    assert sorted(training + test, key=given.index) == given
    trained, tested = ({call["name"] for row in side for call in row["calls"]} for side in (training, test))
    assert trained == tested and any(not row["calls"] for row in test)


def test_what_came_among_the_examples_is_in_the_command_that_is_printed(run, tmp_path):
    (tmp_path / "nlu.yml").write_text(RASA)
    data = [tmp_path / "nlu.yml", *(SAMPLES / name for name in ("tools.json", "calls.jsonl", "values.yml"))]
    status, _, said = run("split", *data, "-o", tmp_path / "a folder", "--test", 0.5)
    assert status == 0, said
    before = nestling.read(*data)
    after = nestling.read(*shlex.split(said.partition("Next: nestling train ")[2])[:-2])
    assert (after.tools, after.regexes, set(after.values)) == (
        before.tools,
        before.regexes,
        set(before.values),
    )
    assert len(after) + len(nestling.read(*(tmp_path / "a folder").glob("test*"))) == len(before)


def test_the_users_own_tools_in_the_folder_are_left_as_they_are(run, tmp_path):
    tools = Path(shutil.copy(EXAMPLES / "tools.json", tmp_path))
    (other := tmp_path / "other.json").write_text(tools.read_text().replace("warm_white", "white"))
    (calls := tmp_path / "calls.jsonl").write_text(
        "".join(f'{{"text": "{n}", "calls": []}}\n' for n in range(5))
    )
    status, _, said = run("split", other, calls, "-o", tmp_path)
    assert status == 1 and "with other content" in said
    assert run("split", tools, EXAMPLES / "calls.jsonl", "-o", tmp_path)[0] == 0
    assert tools.read_bytes() == (EXAMPLES / "tools.json").read_bytes()


@pytest.mark.parametrize("name", ["train.jsonl", "test.jsonl", "tools.json"])
@pytest.mark.parametrize("is_corrected", [False, True], ids=["the user's own", "corrected after a split"])
def test_a_file_that_split_did_not_write_is_never_replaced(name, is_corrected, run, tmp_path):
    command = ["split", EXAMPLES / "tools.json", EXAMPLES / "calls.jsonl", "-o", tmp_path]
    if is_corrected:
        assert run(*command)[0] == 0
    (tmp_path / name).write_text('{"text": "labelled by hand", "calls": []}')
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    status, _, said = run(*command, "--seed", 1)
    assert status == 1 and f"{name} is there already" in said
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_nothing_is_left_of_an_earlier_split_but_what_is_read(run, tmp_path):
    (tmp_path / "nlu.yml").write_text(RASA)
    out, calls = tmp_path / "out", EXAMPLES / "calls.jsonl"
    assert run("split", tmp_path / "nlu.yml", EXAMPLES / "tools.json", calls, "-o", out)[0] == 0
    assert run("split", out / "tools.json", calls, "-o", out, "--seed", 1)[0] == 0
    assert {path.name for path in out.glob("[!.]*")} == {"tools.json", "train.jsonl", "test.jsonl"}
    assert len(nestling.read(out)) == len(rows(calls))


def test_sentences_drawn_from_templates_are_called_no_fair_test(run, tmp_path):
    (tmp_path / "home.yaml").write_text("intents:\n  On:\n    data:\n    - sentences: ['(a|b|c) (d|e|f) on']")
    assert (
        "2 test examples are drawn from templates" in run("split", tmp_path / "home.yaml", "-o", tmp_path)[2]
    )


def test_declared_types_become_settings(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    said = [
        {"data": [{"text": "take "}, {"text": str(n), "entity": "snips/number", "slot_name": "n"}]}
        for n in range(5)
    ]
    export = {"language": "de", "entities": {"snips/number": {}}, "intents": {"take": {"utterances": said}}}
    Path("snips.json").write_text(json.dumps(export))
    assert "--config data/settings.toml" in run("split", "snips.json", "-o", "data")[2]
    assert Path("data/settings.toml").read_text() == '[values]\nnumber = ["n"]\nlanguage = "de"\n'


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["-o", "out", "--test", 20], "between 0 and 1"),
        (["-o", "out", "--test", "nan"], "between 0 and 1"),
        (["-o", "out", "--test", 0.001], "too few different texts"),
        (["-o", "."], "choose another folder"),
    ],
)
def test_a_refusal_writes_nothing(flags, message, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before = tiny.save_calls(Path("train.jsonl")).read_text()
    status, _, said = run("split", "train.jsonl", *flags)
    assert status and message in said
    assert [path.read_text() for path in tmp_path.iterdir()] == [before]
