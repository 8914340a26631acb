"""What the network says of a text's spans, and the few nodes among them that are worth a look."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import isqrt
from operator import itemgetter
from typing import Any, TypeVar

import numpy as np

from nestling.decoding.steps import BANNED, Array, integers

LEAST_SCORE = -4.0  # a node below this moves a probability by under 2%
_MOST_CANDIDATES, _CANDIDATES_A_WORD = 150, 2  # added up

Candidate = tuple[int, int, int, float]  # start, end, class and score
_Node = TypeVar("_Node", bound=Sequence[Any])  # it begins with its start and end
_END = itemgetter(1)


def span_index(start: Any, end: Any) -> Any:
    """Spans are listed by their end, so that a shorter text's are the first of a longer one's."""
    return start + end * (end - 1) // 2


@lru_cache(maxsize=64)
def all_spans(length: int) -> tuple[Array, Array]:
    """Starts and exclusive ends, in the order of `span_index`."""
    lasts, starts = np.tril_indices(length)
    return integers(starts), integers(lasts + 1)


def inner_first(node: Sequence[Any]) -> tuple[Any, ...]:
    """A key that sorts nodes by their end, each after all that it may hold."""
    return node[1], -node[0], node[2]


def held_by(start: int, end: int, earlier: list[_Node]) -> list[_Node]:
    """Of the nodes that `inner_first` puts before one on this span, those that it may hold."""
    later = earlier[bisect_right(earlier, start, key=_END) :]
    return [own for own in later if own[0] >= start and (own[0] > start or own[1] < end)]


class SpanScores:
    """`nodes` is [spans, classes]. A graph that may drop spans lists those `kept`, unless it kept all."""

    def __init__(
        self, length: int, nodes: Array, kept: Array | None = None, is_likely: Array | None = None
    ) -> None:
        self.length, self.nodes, self.kept = length, nodes, kept
        self.most_candidates = _MOST_CANDIDATES + _CANDIDATES_A_WORD * length
        self._spans: list[int] = [] if kept is None else kept.tolist()
        self._rows = dict(zip(self._spans, range(len(nodes)), strict=True)) if self._spans else None
        self.likely = self.above(LEAST_SCORE) if is_likely is None else self._marked(is_likely)

    def of_span(self, start: int, end: int) -> Array:
        span = span_index(start, end)
        scores: Array = self.nodes[span if self._rows is None else self._rows[span]]
        return scores

    def of_node(self, start: int, end: int, chain: int) -> float:
        span = span_index(start, end)
        score: float = self.nodes.item(span if self._rows is None else self._rows[span], chain)
        return score

    def above(self, floor: float) -> list[Candidate]:
        is_above = self.nodes > floor  # of the whole, which is far quicker than of a slice
        is_above[:, 0] = False
        return self._marked(is_above)

    def _marked(self, is_above: Array) -> list[Candidate]:
        """Inner ones first. If there are more than `most_candidates`, the best so many."""
        nodes, most = self.nodes, self.most_candidates
        if len(nodes) > most and np.count_nonzero(is_above) > most:  # so that millions are not sorted
            is_above = is_above & (nodes >= np.partition(nodes[:, 1:].max(1), -most)[-most])
        found = is_above.ravel().nonzero()[0]
        if len(found) > most:
            found = found[np.argpartition(nodes.take(found), -most)[-most:]]
        width, candidates = nodes.shape[1], []
        for place in found.tolist():
            span = self._spans[place // width] if self._spans else place // width
            end = (isqrt(8 * span + 1) + 1) // 2  # the inverse of `span_index`
            candidates.append((span - end * (end - 1) // 2, end, place % width, nodes.item(place)))
        candidates.sort(key=inner_first)
        return candidates

    def in_order(self) -> Array:
        """[all spans, classes], in the order of `span_index`."""
        if not self._spans:
            return self.nodes
        nodes = np.full((span_index(0, self.length + 1), self.nodes.shape[1]), BANNED, np.float32)
        nodes[:, 0], nodes[self._spans] = 0, self.nodes
        return nodes

    def with_bonuses(self, bonuses: Iterable[tuple[int, int, Sequence[int], float]]) -> SpanScores:
        """Each is for some classes on one span."""
        nodes = self.nodes.copy()
        for start, end, classes, bonus in bonuses:
            span = span_index(start, end)
            if (row := span if self._rows is None else self._rows.get(span)) is not None:
                nodes[row, classes] += bonus
        return SpanScores(self.length, nodes, self.kept)

    def without(self, classes: Sequence[int]) -> SpanScores:
        nodes = self.nodes.copy()
        nodes[:, classes] = BANNED
        return SpanScores(self.length, nodes, self.kept)
