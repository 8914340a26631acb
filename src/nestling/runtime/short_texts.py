"""A short text's spans are all scored, and one product pools them, in place of two dozen operations."""

from functools import lru_cache

import numpy as np

from nestling.decoding.span_scores import all_spans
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
    edges = np.frombuffer(bytes(8) + last_subwords, np.int64)  # the opening token's place, then each word's
    starts, ends = all_spans(len(edges) - 1)
    before, last = edges[[*starts.tolist(), 0], None], edges[[*ends.tolist(), -1], None]
    places = np.arange(edges[-1] + 2)
    weights = np.empty((len(last), len(places), 5), np.float32)
    weights[..., 2] = ((places > before) & (places <= last)) / (last - before)
    for share, place in ((0, before + 1), (1, last), (3, before), (4, last + 1)):
        weights[..., share] = places == place
    return weights.reshape(len(last), -1)
