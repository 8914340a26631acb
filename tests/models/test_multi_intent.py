"""Several intents on one text, joined by `+`."""

from itertools import combinations
from unittest.mock import Mock

import pytest
import tiny

import nestling
from nestling.dataset import Example, Place
from nestling.training.data.splits import hold_out
from nestling.training.job import Job

WORDS = {"A": "bank", "B": "jazz", "C": "cold", "D": "party"}
SETS = [own for size in (1, 2) for own in combinations("ABCD", size) if own not in (("A", "B"), ("C", "D"))]
LINES = [
    f"[IN:{'+'.join(own)} {' '.join(map(WORDS.get, order))} ]" for own in SETS for order in (own, own[::-1])
]


@pytest.fixture(scope="module")
def parser(encoder, tmp_path_factory):
    gold = tiny.trees([*LINES, "[IN:D+C party cold in [SL:PLACE oslo ] ]"])
    folder = tmp_path_factory.mktemp("intents") / "model"
    return nestling.train(
        gold, output=folder, encoder=encoder(), config=tiny.small(training={"updates": 100})
    )


def test_a_combination_that_no_example_had_is_given_with_a_score_for_each_intent(parser):
    tree = parser.parse("bank jazz")
    assert tree.label == "A+B"
    assert {name for name, score in tree.to_dict()["intents"].items() if score > 0.5} == {"A", "B"}


def test_a_combination_keeps_the_spelling_of_the_examples_and_its_slots(parser):
    assert str(parser.parse("party cold in oslo")) == "[IN:D+C party cold in [SL:PLACE oslo ] ]"


def test_a_text_gets_at_least_one_intent_where_every_example_has(parser):
    assert all(parser.parse(text).label for text in ("hi", "good morning", "?"))


def test_limits_and_alternatives_take_single_and_joined_names(parser):
    tree = parser.parse("bank cold", alternatives=3)
    assert (tree.label, len({other.label for other in tree.alternatives})) == ("A+C", 3)
    assert sum(own.confidence for own in (tree, *tree.alternatives)) <= 1
    assert parser.parse("bank cold", intents=["B", "C+A"]).label == "C+A"
    assert parser.parse("bank cold", intents=["B"]).confidence < 0.1
    with pytest.raises(nestling.OptionError, match="no intent 'A\\+E'"):
        parser.parse("bank", intents=["A+E"])
    with pytest.raises(nestling.OptionError, match="no intent '\\+'"):
        parser.parse("bank", intents=["+"])


@pytest.mark.parametrize("chooses_intents", [True, False])
def test_the_only_joined_example_is_never_held_out(chooses_intents):
    lines = [*(f"[IN:{'AB'[number % 2]} go {number} ]" for number in range(90)), "[IN:A+B go ]"]
    examples = [Example(tree, Place("text")) for tree in tiny.trees(lines)]
    assert not any(examples[-1] in hold_out(examples, seed, set(), chooses_intents)[1] for seed in range(40))


def test_a_training_that_began_with_each_combination_as_a_label_resumes_so(encoder, tmp_path, monkeypatch):
    given = {
        "output": tmp_path / "model",
        "encoder": encoder(),
        "config": tiny.small(training={"updates": 3}),
    }
    with monkeypatch.context() as first_release, pytest.raises(KeyboardInterrupt):
        first_release.setattr(Job, "chooses_intents", False)
        first_release.setattr("nestling.training.run.save_model", Mock(side_effect=KeyboardInterrupt))
        nestling.train(tiny.trees(LINES), **given)
    assert nestling.train(tiny.trees(LINES), **given, resume=True).parse("bank cold").intents == {}
