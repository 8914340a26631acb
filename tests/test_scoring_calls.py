import random

import pytest

from nestling.calls.answers import Answer, Call
from nestling.calls.comparing import same_calls, with_defaults
from nestling.calls.tools import Parameter
from nestling.dataset import Dataset, Example, Place
from nestling.scoring import Matches, Share, check, describe, is_right, score
from nestling.tree import Label, Span, Tree, assemble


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
        ("PT90M", "PT1H30M", True),
        ("P1M", "PT1M", False),
        ("P" + "9" * 30 + "D", "P1D", False),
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


def test_the_threshold_for_high_precision_is_the_lowest_that_gives_it():
    rng, right, wrong = random.Random(5), Call("f", {}), Call("g", {})
    for _ in range(10):
        confidences = [round(rng.random(), 2) for _ in range(120)]  # with ties
        outcomes = [(own, rng.random() < 0.75 + own / 4) for own in confidences]
        answers = [answer(right if good else wrong, confidence=own) for own, good in outcomes]
        above = {least: [good for own, good in outcomes if own >= least] for least in sorted(confidences)}
        expected = [
            (least, Share(sum(own), len(own)))
            for least, own in above.items()
            if 50 * sum(own) >= 49 * len(own)
        ]
        halves = score([row(right)] * 60, answers[:60]) + score([row(right)] * 60, answers[60:])
        assert halves.answered_at() == next(iter(expected), None)


def test_what_is_handed_over_is_not_answered():
    call = Call("f", {})
    answers = [answer(call), answer(call, out_of_scope=True), answer(Call("f", {}, ("n",))), None]
    figures = score([row(call)] * 4, answers).to_dict()
    assert figures["at_98_precision"] == {"confidence": 0.9, "answered": 0.25, "exact_match": 1}
    figures = score([row()], answers[:1]).to_dict()
    assert figures["at_98_precision"] == {"confidence": None, "answered": 0, "exact_match": None}


def tree(root, choices=None, text="text"):
    return assemble(text, Label("intent", root), [Span(Label("slot", "s"), 0, 4, choices=choices)])


def examples(*trees):
    return [Example(own, Place("gold", line)) for line, own in enumerate(trees, 1)]


def test_joined_intents_are_scored_singly_and_in_any_order():
    scores = score(examples(tree("b+a"), tree("a+c"), tree("c++")), [tree("a+b"), tree("a"), tree("c")])
    assert (scores.flat, scores.intents) == (Share(1, 3), Share(1, 3))
    assert scores.single_intents["c"] == Matches(0, 1, 1)
    assert scores.to_dict()["intent_scores"] == Matches(3, 5, 4).to_dict()


def test_exact_match_counts_choices():
    [gold] = examples(tree("a", {"on": False, "sides": ["x", "y"]}))
    assert is_right(gold, tree("a", {"sides": ["y", "x"], "on": False}))
    assert not is_right(gold, tree("a", {"sides": ["x", "y"], "on": True}))
    assert not is_right(gold, tree("a"))


def test_check_counts_single_intents_and_functions():
    roots = ["a+b", "a+c", "b+c", "a+b+c", "a+b+c+d", "a+b+c"]
    trees = [tree(root, text=f"text {number}") for number, root in enumerate(roots)]
    dataset = Dataset((*examples(*trees), row(Call("f", {}), Call("f", {}))))
    assert [finding.detail for finding in check(dataset) if "fewer" in finding.message] == [
        "IN:d in 1",
        "IN:f in 1",
    ]
    assert describe(trees).labels[Label("intent", "a")] == 5


def test_check_finds_one_text_with_other_calls_or_choices():
    def disagree(*rows):
        return any("two ways" in finding.message for finding in check(Dataset(rows)))

    one, two = Call("f", {"n": 1}), Call("f", {"n": 2})
    assert disagree(row(one), row(two)) and not disagree(row(one, two), row(two, one))
    assert disagree(*examples(tree("a", {"on": True}), tree("a", {"on": False})))
