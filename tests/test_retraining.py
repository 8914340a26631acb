"""The weekly retrain: comparing two models, cross-validating, and picking messages to label."""

import json
from itertools import product

import pytest
import tiny

import nestling
from nestling.dataset import Example, Place
from nestling.scoring import Change


@pytest.fixture(scope="module")
def untrained(encoder, tmp_path_factory):
    folder, config = tmp_path_factory.mktemp("untrained") / "model", tiny.small(training={"updates": 1})
    nestling.train(tiny.trees(tiny.ASSISTANT), output=folder, encoder=encoder(), config=config)
    return folder


@pytest.fixture
def gold(tmp_path):
    (tmp_path / "gold.txt").write_text("\n".join(tiny.ASSISTANT))
    return tmp_path / "gold.txt"


def test_a_real_regression_exits_with_3_and_lists_what_broke(run, model, untrained, gold, tmp_path):
    status, out, _ = run("evaluate", untrained, gold, "--against", model, "--report", tmp_path / "page.html")
    assert status == 3 and "is worse by more than noise" in out
    assert "gold.txt:1 (" in out and f"wanted {tiny.ASSISTANT[0]}" in out.partition("Broken:")[2]
    page = (tmp_path / "page.html").read_text()
    assert out.splitlines()[-1] in page and "Fixed: <output>0<" in page and "<b>New</b>" in page
    assert f"<b>New model</b> {untrained} (span on " in page and f"<b>Old model</b> {model} (" in page


def test_a_gain_or_no_change_passes(run, model, untrained, gold):
    status, out, _ = run("evaluate", model, gold, "--against", untrained, "--json")
    change = json.loads(out)["against"]
    assert (status, change["verdict"], change["broken"]) == (0, "better", [])
    assert len(change["fixed"]) == round(10 * (1 - change["exact_match"]))
    status, out, _ = run("evaluate", model, gold, "--against", model)
    assert status == 0 and "0 fixed and 0 broken. That may be noise" in out


@pytest.mark.parametrize(
    ("fixed", "broken", "copies", "p_value", "verdict"),
    [
        (0, 5, 1, 2 / 32, "noise"),
        (0, 6, 1, 2 / 64, "worse"),
        (9, 1, 1, 22 / 1024, "better"),
        (3, 3, 1, 1, "noise"),
        (0, 1, 30, 1, "noise"),
    ],
)
def test_the_sign_test_counts_each_text_once(fixed, broken, copies, p_value, verdict):
    trees = tiny.trees(f"[IN:A text {number} ]" for number in range(fixed + broken + 4)) * copies
    numbers = [int(tree.text.split()[1]) for tree in trees]
    old = [None if number < fixed else tree for number, tree in zip(numbers, trees, strict=True)]
    new = [
        None if 0 <= number - fixed < broken else tree for number, tree in zip(numbers, trees, strict=True)
    ]
    change = Change.between([Example(tree, Place("gold")) for tree in trees], old, new)
    assert (change.p_value, change.verdict) == (pytest.approx(p_value), verdict)


def test_folds_find_a_labelling_mistake(run, encoder, tmp_path):
    pairs = list(product(("oslo", "rome", "bank", "fair", "acme"), ("today", "tonight", "morning", "near")))
    lines = [
        f"[IN:{intent} {verb} [SL:PLACE {place} ] {time} ]"
        for (intent, verb), (place, time) in product((("GO", "drive to"), ("EVENT", "any jazz")), pairs)
    ]
    (tmp_path / "data.txt").write_text("\n".join([*lines, "[IN:EVENT drive to [SL:PLACE oslo ] ]"]))
    (tmp_path / "small.toml").write_text("[training]\nupdates = 120\nrate = 5e-3\nhead_rate = 5e-3\nhide = 0")
    given = ("--encoder", encoder(), "--config", tmp_path / "small.toml")
    status, out, said = run("check", tmp_path / "data.txt", "--folds", 2, *given)
    assert status == 0 and "Fold 2 of 2" in said and "Saved" not in said
    assert "labelled by mistake: 1\n" in out and "data.txt:41 (" in out
    assert "got    [IN:GO drive to [SL:PLACE oslo ] ]" in out


def test_folds_need_enough_texts(run, gold):
    status, _, said = run("check", gold, "--folds", 11)
    assert status == 1 and "11 folds need 11 different texts" in said


def test_the_least_sure_messages_come_once_each_and_most_doubtful_first(run, model):
    texts = [*(tree.text for tree in tiny.trees(tiny.ASSISTANT)), "he is big", "rome jazz hi", "what fair"]
    parser = nestling.load(model)
    wanted = sorted(texts, key=lambda text: parser.parse(text).confidence)[:3]
    log = "\n".join([*texts, "", "a " * 300, *map(str.upper, texts)]).encode()
    status, out, said = run("parse", model, "--least-sure", 3, stdin=log)
    assert [json.loads(line)["text"] for line in out.splitlines()] == wanted
    assert status == 0 and "standard input:15: the text is too long" in said


def test_rasa_output_is_training_data_with_its_nested_slots(run, encoder, tmp_path):
    trees = tiny.trees(f"[IN:TELL {line} ]" for line in tiny.ENTITIES)
    nestling.train(trees, output=tmp_path / "model", encoder=encoder(), config=tiny.SMALL)
    status, out, said = run("parse", tmp_path / "model", *(tree.text for tree in trees), "", "--to", "rasa")
    (tmp_path / "new.yml").write_text(out)
    assert (status, said, list(nestling.read(tmp_path / "new.yml"))) == (0, "", trees)


def test_rasa_output_says_what_it_cannot_hold(run, model):
    _, out, said = run("parse", model, "way to the party", "--to", "rasa")
    assert "way to [the [party](SORT)](PLACE)" in out and "an intent below the root" in said
