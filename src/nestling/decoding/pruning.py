"""Exact pruning: CKY's tree, mostly without its chart, where there are no edge scores."""

from bisect import bisect_right
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from nestling.decoding.cky import Chains, Choice, Grammar, all_spans, best_tree, greedy_tree
from nestling.decoding.steps import Array

_FEW_NODES, _FEW_NODES_A_WORD = 150, 6  # with more than either, the chart is quicker


class _Node(NamedTuple):
    start: int
    end: int
    chain: int
    score: float


def best_tree_without_edges(grammar: Grammar, length: int, roots: Array, nodes: Array) -> Choice:
    """Exact. A node that scores below 0 can only pay as a parent, by no more than the grammar costs."""
    choice, is_best = greedy_tree(grammar, length, roots, nodes)
    if is_best:
        return choice
    if (likely := _nodes_above(0, length, nodes)) is not None:
        ceiling, _ = _best_among(likely, replace(grammar, fit=np.zeros_like(grammar.fit)), roots, 0)
        score, choice = _best_among(likely, grammar, roots, 0)
        if score >= ceiling:
            return choice
        if (likely := _nodes_above(score - ceiling, length, nodes)) is not None:
            return _best_among(likely, grammar, roots, ceiling - score)[1]
    return best_tree(grammar, length, roots, nodes, None)


def _nodes_above(floor: float, length: int, nodes: Array) -> list[_Node] | None:
    """By their end, and inner ones first. None if they are too many."""
    spans, chains = np.divmod(np.flatnonzero(nodes[:, 1:] > floor), nodes.shape[1] - 1)
    if len(spans) > min(_FEW_NODES, _FEW_NODES_A_WORD * length):
        return None
    starts, ends = all_spans(length)
    columns = starts[spans], ends[spans], chains + 1, nodes[spans, chains + 1]
    return sorted(map(_Node, *(own.tolist() for own in columns)), key=lambda node: (node.end, -node.start))


def _best_among(likely: list[_Node], grammar: Grammar, roots: Array, leeway: float) -> tuple[float, Choice]:
    """The best tree of these nodes, under a root that scores within `leeway` of the highest."""
    subtrees: list[tuple[_Node, Chains]] = []  # each with the score of all that it holds
    for start, end, chain, score in likely:
        inner = [own for own in subtrees if own[0].start >= start and own[0][:2] != (start, end)]
        held_score, held = _best_row(grammar.fit[grammar.inside.item(chain)], inner) if inner else (0, [])
        subtrees.append((_Node(start, end, chain, score + held_score), [(start, end, chain), *held]))
    trees = []
    for root in np.flatnonzero(roots >= roots.max() - leeway).tolist():
        score, chains = _best_row(grammar.fit[grammar.below_root.item(root)], subtrees)
        trees.append((roots.item(root) + score, Choice(root, chains)))
    return max(trees, key=lambda tree: tree[0])


def _best_row(fit: Array, subtrees: list[tuple[_Node, Chains]]) -> tuple[float, Chains]:
    """Of subtrees sorted by their end, the best that can stand side by side under one parent."""
    ends = [0]
    rows: list[tuple[float, Chains]] = [(0, [])]  # the best up to each of those ends
    for (start, end, chain, score), chains in subtrees:
        earlier_score, earlier = rows[bisect_right(ends, start) - 1]
        if (total := earlier_score + score + fit.item(chain)) > rows[-1][0]:
            ends.append(end)
            rows.append((total, earlier + chains))
    return rows[-1]
