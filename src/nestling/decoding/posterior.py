"""A tree's probability under the CRF, by the inside algorithm over the few nodes that carry any weight."""

import math
from bisect import bisect_right

import numpy as np

from nestling.decoding.cky import Chains, Choice, Grammar, all_spans, span_index
from nestling.decoding.steps import Array

_LEAST_SCORE = -4.0  # a node below this moves a probability by under 2%
_MOST_RIVALS = 32  # of the tree's own nodes
_ROOT_MARGIN = 12.0  # below the best root

Subtree = tuple[int, int, int, float]  # start, end, class, and the log of its summed weight


def tree_score(grammar: Grammar, choice: Choice, roots: Array, nodes: Array) -> float:
    """What the search ranks by."""
    score: float = roots.item(choice.root)
    enclosing = [(math.inf, grammar.below_root.item(choice.root))]
    for start, end, chain in choice.chains:
        while enclosing[-1][0] <= start:
            enclosing.pop()
        score += nodes.item(span_index(start, end), chain) + grammar.fit.item(enclosing[-1][1], chain)
        enclosing.append((end, grammar.inside.item(chain)))
    return score


def log_posterior(
    grammar: Grammar, choice: Choice, rivals: Chains, length: int, roots: Array, nodes: Array
) -> float:
    """`rivals` are nodes that must be counted, whatever they score."""
    (starts, ends), classes = all_spans(length), nodes.shape[1]
    likely = np.flatnonzero(nodes > _LEAST_SCORE)
    likely = likely[likely % classes > 0]
    if len(likely) > (most := _MOST_RIVALS + len(choice.chains)):
        likely = likely[np.argpartition(-nodes.take(likely), most)[:most]]
    spans, chains = np.divmod(likely, classes)
    kept = {
        *zip(starts[spans].tolist(), ends[spans].tolist(), chains.tolist(), strict=True),
        *choice.chains,
        *rivals,
    }

    subtrees: list[Subtree] = []
    for start, end, chain in sorted(kept, key=lambda node: (node[1], -node[0], node[2])):
        inner = []
        if end - start > 1:
            inner = [own for own in subtrees if own[0] >= start and (own[0] > start or own[1] < end)]
        held = _log_row(grammar.fit[grammar.inside.item(chain)], inner) if inner else 0.0
        subtrees.append((start, end, chain, nodes.item(span_index(start, end), chain) + held))

    scores, total = roots.tolist(), -math.inf
    floor, rows = max(scores) - _ROOT_MARGIN, {}
    for root, score in enumerate(scores):
        if score > floor or root == choice.root:
            if (context := grammar.below_root.item(root)) not in rows:
                rows[context] = _log_row(grammar.fit[context], subtrees)
            total = _log_add(total, score + rows[context])
    return min(0.0, tree_score(grammar, choice, roots, nodes) - total)


def _log_row(fit: Array, subtrees: list[Subtree]) -> float:
    """The sum over the ways for these, sorted by their end, to stand side by side under a parent."""
    ends, totals = [0], [0.0]  # the sum up to each of those ends
    for start, end, chain, weight in subtrees:
        if (penalty := fit.item(chain)) > -math.inf:
            totals.append(_log_add(totals[-1], totals[bisect_right(ends, start) - 1] + weight + penalty))
            ends.append(end)
    return totals[-1]


def _log_add(first: float, second: float) -> float:
    if first < second:
        first, second = second, first
    return first + math.log1p(math.exp(second - first))
