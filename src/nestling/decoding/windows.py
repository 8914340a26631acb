"""Reading a text of any length in overlapping windows, for models of entities alone."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from nestling.decoding.steps import Constraints, Decoder, Steps, Words
from nestling.outline import Outline, between, shifted
from nestling.tree import NO_INTENT, Span

WINDOW_WORDS = 128


class Window(NamedTuple):
    """It answers for nodes that start before `handover`, so any of a quarter its length is seen whole."""

    start: int
    handover: int
    end: int


def windows(lengths: Sequence[int], max_words: int, max_subwords: int) -> Iterator[Window]:
    """`lengths` are those of the words, in subwords."""
    start = 0
    while True:
        totals = accumulate(lengths[start : start + min(WINDOW_WORDS, max_words)])
        size = sum(total <= max_subwords for total in totals)
        end = start + size
        if end == len(lengths):
            yield Window(start, end, end)
            return
        handover = end - size // 4
        yield Window(start, handover, end)
        start = handover - size // 8  # some context for the first nodes of the next


def decode_windows(
    decoder: Decoder, words: Words, cuts: Iterable[Window], hints: Sequence[Span] = ()
) -> Steps[Outline]:
    nodes: list[Span] = []
    answered, confidence = 0, 1.0
    for start, handover, end in cuts:
        outline = yield from decoder.decode(words[start:end], Constraints(hints=between(hints, start, end)))
        confidence *= outline.confidence or 0.0
        for node in shifted(outline.nodes, start):
            if answered <= node.start < handover:
                nodes.append(node)
                handover = max(handover, node.end)  # a node brings all that it holds
        answered = max(answered, handover)
    return Outline(NO_INTENT, tuple(nodes), confidence)
