"""Noise that leaves a tree as it is: hidden words, and text as a speech recogniser writes it."""

import random
from bisect import bisect_left
from collections.abc import Iterable

from nestling.decoding.pieces import Pieces
from nestling.decoding.steps import WordPieces
from nestling.outline import Outline
from nestling.training.swapping import Sample

_UNSPOKEN = ".,?!"


class Noise:
    def __init__(self, pieces: Pieces, words: Iterable[str], hidden: float, spoken: float) -> None:
        self._mask, self._hidden, self._spoken = (pieces.frame.mask,), hidden, spoken
        self._lower = {pieces.of(word): pieces.of(word.lower()) for word in sorted(set(words))}
        self._unspoken = {pieces.of(sign) for sign in _UNSPOKEN} - {(pieces.frame.unknown,)}

    def vary(self, sample: Sample[WordPieces], chance: random.Random) -> Sample[WordPieces]:
        words, outline = self._as_spoken(sample) if chance.random() < self._spoken else sample
        return Sample([self._mask if chance.random() < self._hidden else word for word in words], outline)

    def _as_spoken(self, sample: Sample[WordPieces]) -> Sample[WordPieces]:
        kept = [index for index, word in enumerate(sample.words) if word not in self._unspoken]
        nodes = tuple(
            node._replace(start=bisect_left(kept, node.start), end=bisect_left(kept, node.end))
            for node in sample.outline.nodes
        )
        outline = Outline(sample.outline.root, nodes)
        # A sign may be all of a node, or all that sets a node apart from its child.
        is_intact = all(node.start < node.end for node in nodes) and len(outline.chains()) == len(
            sample.outline.chains()
        )
        if not kept or not is_intact:
            return sample
        return Sample([self._lower.get(sample.words[index], sample.words[index]) for index in kept], outline)
