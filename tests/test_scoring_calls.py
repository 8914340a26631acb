import random

import pytest

from nestling.calls.answers import Answer, Call
from nestling.calls.comparing import same_calls, with_defaults
from nestling.calls.tools import Parameter
from nestling.dataset import Example, Place
from nestling.scoring import Matches, is_right, score
from nestling.tree import Label, Tree


def row(*calls, text="text"):
    return Example(Tree(text, None, None, 0, len(text)), Place("calls.jsonl", 1), calls=calls)


def answer(*calls, text="text", confidence=0.9, out_of_scope=False):
    return Answer(
        Tree(text, None, None, 0, len(text), confidence=confidence, out_of_scope=out_of_scope), calls
    )


@pytest.mark.parametrize(
    ("wanted", "got", "same"),
    [
        ("New  York", "new york", True),
        ("Oslo", "Bern", False),
        (2, 2.0, True),
        (1, True, False),
        (0, None, False),
        (False, None, False),
        ("2", 2, False),
        (None, [], True),
        (["a", "b"], ["B", "a"], True),
        (["a", "a", "b"], ["a", "b", "b"], False),
        ([{"x": 1, "y": None}, {"x": 2}], [{"x": 2}, {"x": 1}], True),
        ("18:30", "18:30:00", True),
        ("18:30", "18:31", False),
        ("99:99", "99:99", True),
        ("2026-03-26T18:30+01:00", "2026-03-26 17:30:00Z", True),
        ("2026-03-26T18:30+01:00", "2026-03-26T18:30Z", False),
    ],
)
def test_which_values_are_the_same(wanted, got, same):
    assert same_calls([Call("f", {"v": wanted})], [Call("f", {"v": got})]) is same


def test_calls_are_a_multiset():
    one, two = Call("f", {"n": 1}), Call("f", {"n": 2, "m": None}, missing=("k",))
    assert same_calls([one, two], [Call("f", {"n": 2}), one])
    assert not same_calls([one, one], [one])
    assert not same_calls([one], [Call("g", {"n": 1})])


def test_defaults_are_filled_at_every_depth():
    size = Parameter("size", "string", has_default=True, default="medium")
    drinks = Parameter("drinks", "object", is_array=True, parameters=(size,))
    tools = [Parameter("order", "object", parameters=(size, drinks, Parameter("note", "string")))]
    call = Call("order", {"drinks": [{"size": "small"}, {"size": None}, {}]})
    sizes = [{"size": "small"}, {"size": "medium"}, {"size": "medium"}]
    assert with_defaults(call, tools).arguments == {"size": "medium", "drinks": sizes}
    assert call.arguments["drinks"][2] == {}


def test_arguments_count_only_in_their_own_call():
    gold = row(Call("drink", {"n": 2, "kind": "cola"}), Call("drink", {"n": 1, "kind": "tea"}))
    swapped = answer(Call("drink", {"n": 1, "kind": "cola"}), Call("drink", {"n": 2, "kind": "tea"}))
    scores = score([gold], [swapped])
    assert (scores.exact_match, scores.intent_accuracy) == (0, 1)
    assert (scores.slots, scores.brackets, scores.calls) == (
        Matches(2, 4, 4),
        Matches(4, 6, 6),
        Matches(0, 2, 2),
    )


def test_parameters_are_named_by_their_path():
    gold = row(Call("burger", {"toppings": [{"name": "onion", "not": True}, {"name": "egg"}], "size": "big"}))
    got = answer(Call("burger", {"toppings": [{"name": "egg"}, {"name": "onion"}]}, missing=("size",)))
    scores = score([gold], [got])
    assert scores.labels == {
        Label("intent", "burger"): Matches(1, 1, 1),
        Label("slot", "burger.toppings.name"): Matches(2, 2, 2),
        Label("slot", "burger.toppings.not"): Matches(0, 1, 0),
        Label("slot", "burger.size"): Matches(0, 1, 0),
    }
    assert scores.to_dict()["missing"] == {"burger.size": 1}


def test_no_calls_is_right_only_as_an_answer():
    guess = Call("f", {})
    assert is_right(row(), answer(guess, out_of_scope=True))
    assert not is_right(row(guess), answer(guess, out_of_scope=True))
    assert not is_right(row(), None)
    assert not is_right(row(), answer(text="another"))


def test_calls_are_right_just_when_their_shuffled_parts_all_match():
    rng = random.Random(3)

    def call():
        items = [{"a": rng.randrange(2), "b": [rng.choice("xy")] * rng.randrange(3)} for _ in range(2)]
        return Call(rng.choice("fg"), {"items": items[: rng.randrange(3)], "on": rng.random() < 0.5})

    for _ in range(100):
        calls = [call() for _ in range(rng.randint(1, 4))]
        shuffled = [Call(c.name, {**c.arguments, "items": c.arguments["items"][::-1]}) for c in calls]
        rng.shuffle(shuffled)
        scores = score([row(*calls)], [answer(*shuffled)])
        assert scores.exact_match == scores.brackets.f1 == scores.calls.f1 == 1
        scores = score([row(*calls)], [answer(*shuffled[1:])])
        assert (scores.exact_match, scores.brackets.matched) == (0, scores.brackets.predicted)
