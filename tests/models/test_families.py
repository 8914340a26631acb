"""What every family must do, on every kind of encoder, once trained and exported."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple, replace

import pytest
import tiny
from hypothesis import given, settings
from hypothesis import strategies as st

import nestling
from nestling.words import has_words

SYSTEMS = {
    "span-bert": ("bert", {}),
    "span-roberta-edges": ("roberta", {"span": {"edges": True}}),
    "span-xlm-roberta-greedy": ("xlm-roberta", {"span": {"greedy": True}}),
    "span-distilbert": ("distilbert", {}),
    "span-lstm": ("lstm", {"training": {"learning_rate": 2e-2, "head_learning_rate": 2e-2}}),
    "span-lstm-edges": (
        "lstm",
        {"span": {"edges": True}, "training": {"learning_rate": 2e-2, "head_learning_rate": 2e-2}},
    ),
    "rine-bert": ("bert", {"model": "rine"}),
    "rine-roberta-bottom-up": ("roberta", {"model": "rine", "rine": {"order": "bottom-up"}}),
    "rine-xlm-roberta": ("xlm-roberta", {"model": "rine", "rine": {"heads": [1, 2], "end_pointer": "last"}}),
    "rine-distilbert": ("distilbert", {"model": "rine"}),
    "seq2seq-bert": ("bert", {"model": "seq2seq"}),
}
GOLD = tiny.trees(tiny.ASSISTANT) + tiny.trees(tiny.ENTITIES)  # some roots have an intent and some have none
ODD_TEXTS = [
    "",
    " \t\n",
    "🎉",
    "👩‍👩‍👧 🇳🇴",
    "\x00\x1b[2J",
    "\u200b",
    "[IN:GO ] [SEP] <s> </s> \\",
    "\ud83d hi",
    "去北京",
    "مرحبا",
]


@pytest.fixture(scope="module", params=SYSTEMS)
def parser(request, encoder, tmp_path_factory):
    kind, changes = SYSTEMS[request.param]
    return nestling.train(
        GOLD,
        output=tmp_path_factory.mktemp("family") / "model",
        encoder=kind if kind == "lstm" else encoder(kind),
        config=tiny.small(**changes),
        quiet=True,
    )


def test_it_learns_its_examples_by_heart(parser):
    assert [parser.parse(tree.text) for tree in GOLD] == GOLD


def test_every_node_has_a_confidence(parser):
    for tree in parser.parse_many(tree.text for tree in GOLD):
        assert all(0.3 < node.confidence <= 1 for node in tree.walk())


def test_offsets_count_the_characters_as_typed(parser):
    tree = parser.parse("  any\u200b party\ttonight?\n")
    assert [(node.label, node.start, node.end) for node in tree.walk()] == [
        ("EVENT", 0, 22),
        ("SORT", 7, 12),
        ("TIME", 13, 20),
    ]


def test_a_tree_does_not_depend_on_other_texts_or_threads(parser):
    texts = [*(tree.text for tree in GOLD), *ODD_TEXTS, "any way to rome " * 6]
    alone = [parser.parse(text).to_dict() for text in texts]
    assert [tree.to_dict() for tree in parser.parse_many(texts[::-1], threads=3)] == alone[::-1]
    with ThreadPoolExecutor(4) as pool:
        assert [tree.to_dict() for tree in pool.map(parser.parse, texts * 2)] == alone * 2


@settings(max_examples=25)
@given(text=st.sampled_from(ODD_TEXTS) | st.text(st.characters(exclude_categories=()), max_size=30))
def test_any_text_gives_a_tree_over_it(parser, text):
    tree = parser.parse(text)
    assert (tree.text, tree.start, tree.end) == (text, 0, len(text))
    assert has_words(text) or (tree.label, tree.kind, tree.children) == (None, None, ())
    for node in tree.walk():  # a copy passes all the constructor's checks
        assert astuple(replace(node)) == astuple(node)


def test_a_text_past_the_limit_is_refused(parser):
    assert parser.parse("hi " * 100).end == 300
    with pytest.raises(nestling.TextTooLongError, match=r"reads up to (256|100) words"):
        parser.parse("hi " * 257)


def test_a_call_can_limit_the_intent_and_ask_for_the_next_best(parser, request):
    text = "any party tonight ?"
    if "bottom-up" in request.node.name:
        with pytest.raises(nestling.OptionError, match="cannot limit or rank"):
            parser.parse(text, alternatives=1)
        return
    tree = parser.parse(text, alternatives=5)
    assert (tree.label, {other.label for other in tree.alternatives}) == ("EVENT", {"GO", "HELLO"})
    for other in tree.alternatives:
        assert parser.parse(text, intents=[other.label]).to_dict() == other.to_dict()
        assert other.confidence < tree.confidence
    limited = parser.parse(text, intents=["GO", "HELLO"], alternatives=5)
    assert {limited, *limited.alternatives} == set(tree.alternatives)
    with pytest.raises(nestling.OptionError, match=r"no intent 'EVNT'.*did you mean 'EVENT'"):
        parser.parse(text, intents=["EVNT"])
