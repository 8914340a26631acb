"""Searching for the best-scoring tree over a text's spans.

Scores: `roots` [roots]; `nodes` [spans, 1 + chains], where class 0 is "no node" and scores 0;
`edges` [spans, child label, parent label], for a chain's outermost label under its parent's innermost.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from nestling.decoding.grammar import Grammar
from nestling.decoding.span_scores import all_spans, span_index
from nestling.decoding.steps import Array, integers

Chains = list[tuple[int, int, int]]  # start, end and class, parents first


class Choice(NamedTuple):
    root: int
    chains: Chains


def greedy_tree(grammar: Grammar, length: int, roots: Array, nodes: Array) -> Choice:
    """Each span's best class, less those that cross a better one or may not sit in their parent."""
    (starts, ends), classes = all_spans(length), nodes.argmax(1)
    wanted = [(nodes.item(span, classes.item(span)), span) for span in classes.nonzero()[0].tolist()]
    kept: Chains = []
    for _, span in sorted(wanted, reverse=True):
        start, end = starts.item(span), ends.item(span)
        if not any(start < left < end < right or left < start < right < end for left, right, _ in kept):
            kept.append((start, end, classes.item(span)))

    choice = Choice(int(roots.argmax()), [])
    enclosing = [(length, grammar.under_root(choice.root))]
    for start, end, chain in sorted(kept, key=lambda span: (span[0], -span[1])):
        while enclosing[-1][0] <= start:
            enclosing.pop()
        if enclosing[-1][1].fit(chain) > -np.inf:
            choice.chains.append((start, end, chain))
            enclosing.append((end, grammar.under(chain)))
    return choice


def best_tree(grammar: Grammar, length: int, roots: Array, nodes: Array, edges: Array | None) -> Choice:
    """Exact CKY over spans and contexts. The charts hold scores alone; the few choices are found again."""
    shape = (length + 1, length + 1, len(grammar.fit))  # width, start or end, context
    by_start, by_end = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
    bare = np.zeros(shape, np.float32)  # by start: the best that a span holds, with no node on itself
    fit, inside = np.ascontiguousarray(grammar.fit.T), integers(grammar.inside)

    def halves(width: int, start: int, stop: int) -> Array:
        """[splits, starts, contexts]"""
        sums: Array = by_start[1:width, start:stop] + by_end[width - 1 : 0 : -1, start + width : stop + width]
        return sums

    def options(width: int, start: int, stop: int) -> Array:
        """[starts, classes, contexts]"""
        spans, within = _spans_of_width(width, start, stop), bare[width, start:stop]
        scores: Array = (nodes.take(spans, 0) + within.take(inside, 1))[..., None] + fit
        if edges is not None:
            scores += edges[spans][:, grammar.outermost]
        scores[:, 0] = within
        return scores

    for width in range(1, length + 1):
        count = length - width + 1
        if width > 1:
            bare[width, :count] = halves(width, 0, count).max(0)
        by_start[width, :count] = by_end[width, width:] = options(width, 0, count).max(1)

    choice = Choice(int((roots + by_start[length, 0, grammar.below_root]).argmax()), [])
    waiting = [(length, 0, grammar.below_root[choice.root])]
    while waiting:
        width, start, context = waiting.pop()
        if by_start[width, start, context] > bare[width, start, context]:
            chain = int(options(width, start, start + 1)[0, :, context].argmax())
            choice.chains.append((start, start + width, chain))
            context = grammar.inside[chain]
        if bare[width, start, context] > 0:  # which is the score of holding nothing
            left = 1 + int(halves(width, start, start + 1)[:, 0, context].argmax())
            waiting += [(width - left, start + left, context), (left, start, context)]
    return choice


@lru_cache(maxsize=4096)
def _spans_of_width(width: int, start: int, stop: int) -> Array:
    starts = np.arange(start, stop)
    return integers(span_index(starts, starts + width))
