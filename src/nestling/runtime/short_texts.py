"""A short text's spans are all scored, and one product pools them, in place of two dozen operations."""

from functools import cache, lru_cache

import numpy as np

from nestling.decoding.span_scores import all_spans, span_index
from nestling.decoding.steps import SUBWORD_IDS, Array, Arrays

POOLING = "pooling"  # a graph that is given this input needs only the subwords beside it

_MOST_SUBWORDS = 32  # the product grows with the cube of the length


def pooled_if_short(inputs: Arrays) -> Arrays:
    """Of the span decoder's inputs."""
    if len(subwords := inputs[SUBWORD_IDS]) > _MOST_SUBWORDS:
        return inputs
    return {SUBWORD_IDS: subwords, POOLING: _pooling(inputs["last"].tobytes())}


@lru_cache(maxsize=256)  # most words are one subword, so most texts are cut alike
def _pooling(last_subwords: bytes) -> Array:
    """[spans and then the whole text, subwords x 5]: the weight of each share in `PooledFeatures`."""
    edges = [0, *memoryview(last_subwords).cast("q")]  # the opening token's place, then each word's last
    firsts = [span_index(0, end) for end in edges]  # of the spans of subwords that end there
    spans = [first + start for word, first in enumerate(firsts) for start in edges[:word]]
    return _of_subword_spans(edges[-1]).take([*spans, firsts[-1]], 0)


@cache
def _of_subword_spans(subwords: int) -> Array:
    """The same where each subword is a word."""
    before, last = (edges[:, None] for edges in all_spans(subwords))
    places = np.arange(subwords + 2)
    mean = ((places > before) & (places <= last)) / (last - before)
    shares = places == before + 1, places == last, mean, places == before, places == last + 1
    return np.stack(shares, -1, dtype=np.float32).reshape(len(last), -1)
