"""Several intents on one text, joined by `+`."""

from itertools import combinations

import pytest
import tiny

import nestling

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
