"""CKY against listing every tree."""

from itertools import product

import numpy as np
import pytest
import torch
from all_trees import PENALTY, SCHEMAS, every_tree, random_scores

from nestling.decoding.chart import ChartDecoder
from nestling.decoding.cky import best_tree, greedy_tree
from nestling.decoding.grammar import Grammar
from nestling.decoding.posterior import log_posterior
from nestling.decoding.pruning import best_tree_without_edges
from nestling.decoding.span_scores import SpanScores
from nestling.decoding.steps import Constraints, run
from nestling.decoding.subwords import SpecialTokens
from nestling.settings import Settings
from nestling.training.networks.crf import log_partition


@pytest.mark.parametrize("with_edges", [False, True])
@pytest.mark.parametrize("name", SCHEMAS)
def test_cky_finds_the_best_of_all_trees(name, with_edges):
    schema = SCHEMAS[name]
    for length, seed in product((1, 2, 3, 4), range(9)):
        roots, nodes, edges = random_scores(schema, length, seed)
        edges = edges if with_edges else None
        _, *best = max(every_tree(schema, length, roots, nodes, edges))
        assert list(best_tree(Grammar.of(schema, PENALTY, with_edges), length, roots, nodes, edges)) == best


@pytest.mark.parametrize("name", SCHEMAS)
def test_a_greedy_tree_is_valid(name):
    schema = SCHEMAS[name]
    for length, seed in product((1, 2, 3), range(20)):
        roots, nodes, _ = random_scores(schema, length, seed)
        choice = greedy_tree(Grammar.of(schema, PENALTY, False), length, roots, nodes)
        assert list(choice) in [list(tree[1:]) for tree in every_tree(schema, length, roots, nodes, None)]


@pytest.mark.parametrize("name", SCHEMAS)
def test_searching_only_among_likely_nodes_finds_the_same_tree_in_any_order_of_spans(name):
    grammar = Grammar.of(SCHEMAS[name], PENALTY, False)
    for length, seed, rarity in product((1, 5, 12, 30), range(30), (1, 4, 9, 20)):
        roots, nodes, _ = random_scores(SCHEMAS[name], length, seed)
        nodes[:, 1:] = 4 * nodes[:, 1:] - rarity
        order = np.random.default_rng(seed).permutation(len(nodes))
        whole_search = best_tree(grammar, length, roots, nodes, None)
        for spans in (SpanScores(length, nodes), SpanScores(length, nodes[order], order)):
            assert best_tree_without_edges(grammar, roots, spans) == whole_search


@pytest.mark.parametrize("name", SCHEMAS)
def test_a_long_text_needs_only_the_spans_that_score_well(name):
    grammar, length = Grammar.of(SCHEMAS[name], PENALTY, False), 200
    for seed in range(3):
        roots, nodes, _ = random_scores(SCHEMAS[name], length, 3 * seed)
        nodes[:, 1:] = 10 * nodes[:, 1:] - 65
        kept = np.argsort(-nodes[:, 1:].max(1))[:2000]
        found = best_tree_without_edges(grammar, roots, SpanScores(length, nodes[kept], kept))
        assert found == best_tree(grammar, length, roots, nodes, None) and found.chains[1:]


@pytest.mark.parametrize("name", SCHEMAS)
def test_the_inside_algorithm_sums_all_trees_in_a_padded_batch(name):
    schema, lengths = SCHEMAS[name], (4, 1, 3, 2)
    roots, nodes, _ = zip(*(random_scores(schema, 4, seed) for seed in range(4)), strict=True)
    wanted = [
        np.logaddexp.reduce([score for score, *_ in every_tree(schema, *row, None)])
        for row in zip(lengths, roots, nodes, strict=True)
    ]
    batch = (torch.tensor(np.array(part)) for part in (roots, nodes, lengths))
    assert log_partition(Grammar.of(schema, PENALTY, False), *batch).tolist() == pytest.approx(
        wanted, abs=1e-4
    )


def test_no_other_intents_tree_is_surer_than_the_best():
    schema = SCHEMAS["alternating"]
    decoder = ChartDecoder(schema, Settings(), SpecialTokens(0, 1, 2, 3, 99))
    for seed in range(60):
        roots, nodes, _ = random_scores(schema, 3, seed)
        scores = {"roots": roots, "nodes": 3 * nodes}
        best, *limited = (
            run(decoder.decode([(4,)] * 3, Constraints(allowed)), lambda _, scores=scores: scores).confidence
            for allowed in (None, (0,), (1,))
        )
        assert best == pytest.approx(max(limited), abs=0.05) and min(limited) <= best


@pytest.mark.parametrize("name", SCHEMAS)
def test_the_posterior_is_the_trees_share_of_all_trees(name):
    schema = SCHEMAS[name]
    grammar = Grammar.of(schema, PENALTY, False)
    for seed in range(10):
        roots, nodes, _ = random_scores(schema, 4, seed)
        nodes = np.maximum(nodes, -3.9)  # so that none is pruned
        scores = [score for score, *_ in every_tree(schema, 4, roots, nodes, None)]
        found = log_posterior(
            grammar, best_tree(grammar, 4, roots, nodes, None), [], roots, SpanScores(4, nodes)
        )
        assert found == pytest.approx(max(scores) - np.logaddexp.reduce(scores), abs=1e-4)
