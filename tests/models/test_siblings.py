"""The penalty on children that were never seen together."""

from collections import Counter
from itertools import product

import numpy as np
import pytest
import tiny
from all_trees import PENALTY, SCHEMAS, A, B, X, Y, every_tree, random_scores

import nestling
from nestling.decoding.chart import ChartDecoder
from nestling.decoding.span_scores import span_index
from nestling.decoding.steps import Constraints, run
from nestling.decoding.subwords import SpecialTokens
from nestling.outline import Outline
from nestling.runtime.parser import model_of
from nestling.settings import Settings, override
from nestling.tree import Span


def decoded(schema, length, roots, nodes, penalty):
    settings = override(Settings(), {"span": {"unseen_penalty": PENALTY, "sibling_penalty": penalty}})
    decoder = ChartDecoder(schema, settings, SpecialTokens(0, 1, 2, 3, 99))
    return run(decoder.decode([(4,)] * length, Constraints()), lambda _: {"roots": roots, "nodes": nodes})


def flat(*rows):
    outlines = [Outline(A, tuple(Span(own, at, at + 1) for at, own in enumerate(row))) for row in rows]
    return SCHEMAS["flat"].with_siblings(outlines)


def labels_found(schema, scores, penalty=2):
    nodes = np.full((3, 3), -20, np.float32)
    nodes[:, 0] = 0
    for (word, label), score in scores.items():
        nodes[span_index(word, word + 1), 1 + (X, Y).index(label)] = score
    return [node.label for node in decoded(schema, 2, np.zeros(1), nodes, penalty).nodes]


def test_a_doubtful_second_slot_is_dropped_unless_an_example_had_two():
    scores = {(0, X): 9, (1, X): 3}
    assert labels_found(flat([X], [X, Y]), scores) == [X]
    assert labels_found(flat([X], [X, X]), scores) == [X, X]
    assert labels_found(flat([X], [X, Y]), scores, penalty=0) == [X, X]


def test_a_doubtful_slot_that_every_example_had_is_added():
    assert labels_found(flat([X, Y]), {(0, X): 9, (1, Y): -1}) == [X, Y]


def test_a_sure_combination_stands_though_no_example_had_it():
    assert labels_found(flat([X], [Y]), {(0, X): 5, (1, Y): 5}) == [X, Y]


def test_the_tree_is_the_best_of_all_under_its_root():
    seen = [Outline(A, (Span(X, 0, 1),)), Outline(B, (Span(Y, 0, 2), Span(A, 0, 2), Span(X, 1, 2)))]
    schema, changed = SCHEMAS["alternating"].with_siblings(seen), 0

    def outline_of(root, chains):
        nodes = (Span(own, start, end) for start, end, chain in chains for own in schema.chains[chain - 1])
        return Outline(schema.roots[root], tuple(nodes))

    def cost(outline):  # no example repeats a label
        families = [(node.label, []) for node in outline.with_root()]
        for node, parent in zip(outline.nodes, outline.parents(), strict=True):
            families[0 if parent is None else parent + 1][1].append(node.label)
        known = [(parent, Counter(children)) for parent, children in schema.siblings]
        return sum(
            1 + len(own) - len(set(own)) for label, own in families if (label, Counter(own)) not in known
        )

    for length, seed in product((2, 3), range(30)):
        roots, nodes, _ = random_scores(schema, length, seed)
        nodes = np.maximum(nodes, -0.9 + nodes / 1000)  # so that each is a candidate
        trees = every_tree(schema, length, roots, nodes, None)
        _, best_root, best = max(trees)
        rivals = [(score, outline_of(root, chains)) for score, root, chains in trees if root == best_root]
        wanted = max(rivals, key=lambda rival: rival[0] - cost(rival[1]))[1]
        found = decoded(schema, length, roots, nodes, penalty=1)
        assert found.chains() == wanted.chains() and 0 < found.confidence <= 1
        changed += wanted != outline_of(best_root, best)
    assert changed > 10


@pytest.mark.parametrize(("lines", "is_stored"), [(tiny.ASSISTANT, True), (tiny.ENTITIES, False)])
def test_a_model_of_intents_remembers_its_siblings(lines, is_stored, encoder, tmp_path):
    config = tiny.small(training={"updates": 1}, quantise=False)
    nestling.train(tiny.trees(lines), output=tmp_path, encoder=encoder(), config=config)
    siblings = model_of(nestling.load(tmp_path)).pipeline.schema.siblings
    names = {(parent.name, *(child.name for child in children)) for parent, children in siblings}
    assert (
        (names >= {("EVENT", "SORT", "SORT"), ("GO", "PLACE", "TIME"), ("HELLO",)})
        if is_stored
        else not names
    )
