"""Noise that leaves a tree as it is: masked words, and text as a speech recogniser writes it."""

import random
from bisect import bisect_left
from collections.abc import Iterable

from nestling.decoding.steps import Subwords
from nestling.decoding.subwords import PairedSubwords, SubwordTokenizer
from nestling.training.augmentation.slot_replacement import Sample

_UNSPOKEN = ".,?!"


class Noise:
    def __init__(
        self, tokenizer: SubwordTokenizer, words: Iterable[str], masked: float, spoken: float
    ) -> None:
        self._mask, self._masked, self._spoken = tokenizer.masked_word, masked, spoken
        self._lower = {
            _key(tokenizer.encode(word)): tokenizer.encode(word.lower()) for word in sorted(set(words))
        }
        self._unspoken = {tokenizer.encode(sign) for sign in _UNSPOKEN} - {
            (tokenizer.special_tokens.unknown,)
        }

    def augment(self, sample: Sample[Subwords], rng: random.Random) -> Sample[Subwords]:
        words, outline = self._as_spoken(sample) if rng.random() < self._spoken else sample
        return Sample([self._mask if rng.random() < self._masked else word for word in words], outline)

    def _as_spoken(self, sample: Sample[Subwords]) -> Sample[Subwords]:
        kept = [index for index, word in enumerate(sample.words) if word not in self._unspoken]
        nodes = tuple(
            node._replace(start=bisect_left(kept, node.start), end=bisect_left(kept, node.end))
            for node in sample.outline.nodes
        )
        outline = sample.outline._replace(nodes=nodes)
        # A sign may be all of a node, or all that sets a node apart from its child.
        is_intact = all(node.start < node.end for node in nodes) and len(outline.chains()) == len(
            sample.outline.chains()
        )
        if not kept or not is_intact:
            return sample
        return Sample(
            [self._lower.get(_key(sample.words[index]), sample.words[index]) for index in kept], outline
        )


def _key(word: Subwords) -> tuple[Subwords, Subwords | None]:
    """An ensemble's second encoder may tell words apart that the first cannot."""
    return word, word.second if isinstance(word, PairedSubwords) else None
