"""Whatever a network says, decoding ends, in a tree that the schema allows."""

from itertools import combinations, product

import numpy as np
import pytest
import tiny
import torch
from hypothesis import given
from hypothesis import strategies as st

from nestling.decoding.insertion import TAGS
from nestling.decoding.steps import SENTENCE_EMBEDDING, Request, run
from nestling.decoding.windows import decode_windows, windows
from nestling.outline import Outline, outline_of
from nestling.schema import Schema
from nestling.settings import Settings, override
from nestling.training.export.onnx_graphs import exchanges
from nestling.training.networks.building import build
from nestling.training.networks.inference import answer, parse_all
from nestling.training.networks.tagging_loss import tag_rows
from nestling.tree import NO_INTENT, Label, Span

SYSTEMS = {
    "span": {},
    "edges": {"span": {"edges": True}},
    "greedy": {"span": {"greedy": True}},
    "lstm": {"encoder": "lstm"},
    "top-down": {"model": "rine"},
    "bottom-up": {"model": "rine", "rine": {"order": "bottom-up"}},
    "seq2seq": {"model": "seq2seq"},
}


def untrained(system, lines, encoder, **changes):
    gold = tiny.trees(lines)
    schema = Schema.learn([outline_of(tree) for tree in gold])
    settings = override(Settings(encoder=str(encoder())), tiny.small(**SYSTEMS[system], **changes))
    network, pipeline = build(settings, schema, " ".join(tree.text for tree in gold).split())
    return network.eval(), pipeline


def inserted(pipeline, text, scores):
    """The tree from a RINE network that gives these scores, and then ends."""
    level = np.zeros(len(text) + 6)
    ending = {"labels": np.array([-20.0] * len(pipeline.schema.labels) + [0]), "starts": level, "ends": level}
    answers = iter([scores, ending])
    return run(pipeline.parse(text), lambda _: next(answers) | {SENTENCE_EMBEDDING: np.zeros(1)}).tree


@pytest.mark.parametrize("lines", [tiny.ASSISTANT, tiny.ENTITIES], ids=["assistant", "entities"])
@pytest.mark.parametrize("system", SYSTEMS)
def test_random_scores_give_an_allowed_tree(system, lines, encoder):
    network, pipeline = untrained(system, lines, encoder)
    rng, nodes = np.random.default_rng(0), 0

    def noise(request):
        return {
            name: rng.normal(0, 3, real.shape).astype(np.float32)
            for name, real in answer(network, [request])[0].items()
        }

    for length, _ in product((1, 2, 5, 12), range(8)):
        tree = run(pipeline.parse("hi " * length), noise).tree
        assert tree.full_label in pipeline.schema.roots
        for parent in tree.walk():
            assert all(
                pipeline.schema.allows(parent.full_label, child.full_label) for child in parent.children
            )
            nodes += len(parent.children)
    assert nodes > 20


@pytest.mark.parametrize("system", ["top-down", "bottom-up"])
def test_insertion_ends_though_the_network_never_says_so(system, encoder):
    network, pipeline = untrained(system, tiny.ENTITIES, encoder)
    network.labels[-1].bias.data[-1] = -1e3
    network.labels[-1].bias.data[pipeline.schema.index[NO_INTENT]] = -1e3
    [tree] = parse_all(network, pipeline, ["hi " * 80])
    assert 1 < len(list(tree.walk())) <= 65


@pytest.mark.parametrize(
    ("tags_are_for", "ending", "wanted"),
    [
        (None, 0.1, "[IN:GO [SL:A hi ] hi ]"),
        ("A", 0.1, "[IN:GO hi [SL:A hi ] ]"),
        ("B", 0.1, "[IN:GO hi [SL:B hi ] ]"),
        ("B", 0.3, "[IN:GO hi [SL:B hi ] ]"),
        ("B", 0.5, "[IN:GO hi hi ]"),
    ],
)
def test_tags_settle_a_close_choice_of_node_but_not_the_end(tags_are_for, ending, wanted, encoder):
    _, pipeline = untrained("top-down", ["[IN:GO [SL:A hi ] [SL:B hi ] ]"], encoder)
    assert [label.name for label in pipeline.schema.labels] == ["GO", "A", "B"]
    pointer = np.log([1, 1, 0.55, 0.45, 1, 1])  # the words stand within the special tokens and the root
    first = {"labels": np.log([1e-9, 0.4, 0.2, ending]), "starts": pointer, "ends": np.roll(pointer, 1)}
    if tags_are_for:
        first[TAGS] = np.full((6, 2, 2), np.log(0.01))
        first[TAGS][3, :, "AB".index(tags_are_for)] = np.log(0.9)
    assert [inserted(pipeline, "hi hi", first)] == tiny.trees([wanted])


@pytest.mark.parametrize(
    ("end_pointer", "wanted"), [("after", "[IN:GO [SL:A hi ] hi ]"), ("last", "[IN:GO [SL:A hi hi ] ]")]
)
def test_the_end_pointer_marks_what_follows_a_node_or_its_last_word(end_pointer, wanted, encoder):
    _, pipeline = untrained("top-down", [wanted], encoder, rine={"end_pointer": end_pointer})
    first_word, second_word = 9 * np.eye(6)[2:4]
    first = {"labels": np.array([-9.0, 0, -9]), "starts": first_word, "ends": second_word}
    assert [inserted(pipeline, "hi hi", first)] == tiny.trees([wanted])


def test_a_node_wraps_the_likeliest_run_of_words(encoder):
    _, pipeline = untrained("top-down", ["[IN:GO [SL:A hi ] hi ]"], encoder)
    rng, length = np.random.default_rng(0), 6
    for starts, ends in rng.normal(size=(50, 2, length + 4)):  # words stand from position 2
        first, end = max(
            combinations(range(length + 1), 2), key=lambda own: starts[own[0] + 2] + ends[own[1] + 2]
        )
        step = {"labels": np.array([-9.0, 0, -9]), "starts": starts, "ends": ends}
        wanted = f"[IN:GO {'hi ' * first}[SL:A {'hi ' * (end - first)}] {'hi ' * (length - end)}]"
        assert [inserted(pipeline, " ".join(["hi"] * length), step)] == tiny.trees([wanted])


def test_a_node_starts_where_the_networks_tags_open_one_and_ends_inside_it(encoder):
    network, pipeline = untrained("top-down", ["[IN:GO [SL:A hi ] [SL:B hi ] ]"], encoder)
    # Words stand from position 2. Only the tags tell them apart, by rows that their loss trains.
    rows = {(kind, label.name): row for row, (kind, label) in enumerate(tag_rows(pipeline.schema))}
    tags = torch.full((1, 9, 4), -5.0)
    tags[0, 3, rows["opening", "B"]], tags[0, 3:6, rows["inside", "B"]] = 5, torch.tensor([3, 4, 5])
    network.tags.register_forward_hook(lambda *_: tags)
    choices = iter([[-9, 0, 0, -9], [-9, -9, -9, 0]])

    def undecided(request):
        [scores] = answer(network, [request])
        level = np.zeros_like(scores["starts"])
        return scores | {"labels": np.array(next(choices), float), "starts": level, "ends": level}

    tree = run(pipeline.parse("hi hi hi hi hi"), undecided).tree
    assert [tree] == tiny.trees(["[IN:GO hi [SL:B hi hi hi ] hi ]"])


@pytest.mark.parametrize("system", SYSTEMS)
def test_padding_in_a_batch_changes_no_tree(system, encoder):
    network, pipeline = untrained(system, tiny.ASSISTANT, encoder)
    for name, bias in network.named_parameters():  # or an untrained network finds no node
        if name == "nodes.bias":
            bias.data[:] = 3
        elif name == "labels.3.bias":
            bias.data[pipeline.schema.index[Label("slot", "PLACE")]] = 3
    texts = [tree.text for tree in tiny.trees(tiny.ASSISTANT)]
    together = parse_all(network, pipeline, texts)
    assert together == [parse_all(network, pipeline, [text])[0] for text in texts]
    assert any(tree.children for tree in together)


def test_seq2seq_ignores_the_padding_of_a_shorter_cache(encoder):
    network, pipeline = untrained("seq2seq", tiny.ENTITIES, encoder)
    steps = exchanges(network, pipeline, ["we left rome"])[1:]
    together = answer(network, [request for request, _ in steps])
    for (_, alone), batched in zip(steps, together, strict=True):
        np.testing.assert_allclose(batched["actions"], alone["actions"], atol=1e-4)


class Oracle:
    """Reads each word's number, and finds the given entities; one that is cut, it finds as far as it sees."""

    def __init__(self, entities):
        self.entities = entities

    def decode(self, words, constraints):
        yield Request("scores", {})
        first, stop = words[0][0], words[-1][0] + 1
        seen = [node for node in self.entities if node.start < stop and node.end > first]
        nodes = (
            Span(label, max(start, first) - first, min(end, stop) - first) for label, start, end, *_ in seen
        )
        return Outline(NO_INTENT, tuple(nodes), 1.0)


@given(
    st.lists(st.tuples(st.integers(0, 40), st.integers(1, 32)), min_size=1, max_size=30), st.integers(1, 3)
)
def test_windows_find_each_entity_once(gaps_and_lengths, subwords_a_word):
    entities, end = [], 0
    for gap, length in gaps_and_lengths:
        start, end = end + gap, end + gap + length
        entities += [Span(Label("slot", "OUTER"), start, end), Span(Label("slot", "INNER"), end - 1, end)]
    words = [(number,) * subwords_a_word for number in range(end)]
    found = run(
        decode_windows(Oracle(entities), words, windows([*map(len, words)], 256, 510)), lambda request: {}
    )
    assert list(found.nodes) == entities


def test_a_window_holds_no_more_subwords_than_the_encoder():
    words = [(0,) * 16] * 1000
    cuts = list(windows([*map(len, words)], 256, 510))
    assert {window.end - window.start for window in cuts[:-1]} == {31}
    assert cuts[-1].end == 1000


@pytest.mark.parametrize(
    ("copies", "penalty", "wanted"), [(1, 4, "COMMON"), (50, 4, "RARE"), (1, None, "RARE")]
)
def test_only_with_a_penalty_and_few_examples_do_close_calls_go_to_the_common_intent(
    copies, penalty, wanted, encoder
):
    lines = ["[IN:COMMON [SL:X hi ] ]"] * 19 + ["[IN:RARE [SL:X hi ] ]"]
    _, pipeline = untrained("span", lines * copies, encoder, span={"rare_penalty": penalty})

    def parse(rare):
        scores = {
            "roots": np.array([0.0, rare]),
            "nodes": np.array([[0.0, 1.0]]),
            SENTENCE_EMBEDDING: np.zeros(1),
        }
        return run(pipeline.parse("hi"), lambda _: scores).tree

    assert parse(rare=3).label == wanted
    assert parse(rare=5).label == "RARE"
