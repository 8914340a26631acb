"""Small grammars, random scores for them, and every tree that they allow."""

from itertools import product

import numpy as np

from nestling.decoding.span_scores import span_index
from nestling.schema import Schema
from nestling.tree import NO_INTENT, Label

A, B, X, Y = Label("intent", "A"), Label("intent", "B"), Label("slot", "X"), Label("slot", "Y")
SCHEMAS = {
    "alternating": Schema(
        (A, B, X, Y), (A, B), (1, 1), ((X,), (Y, A), (B,)), frozenset({(A, X), (B, Y), (Y, A), (X, B)})
    ),
    "flat": Schema((A, X, Y), (A,), (1,), ((X,), (Y,)), frozenset({(A, X), (A, Y)})),
    "entities": Schema(
        (NO_INTENT, X, Y), (NO_INTENT,), (1,), ((X,), (Y, X)), frozenset({(NO_INTENT, Y), (Y, X)})
    ),
}
PENALTY = 1.5


def forests(schema, start, end, parent, may_cover=True):
    """Every way to fill a span under a parent, as lists of (start, end, class, parent)."""
    if start == end:
        yield []
        return
    yield from forests(schema, start + 1, end, parent)
    for stop, (index, chain) in product(range(start + 1, end + may_cover), enumerate(schema.chains, 1)):
        if schema.allows(parent, chain[0]):
            insides = forests(schema, start, stop, chain[-1], may_cover=False)
            for inside, rest in product(insides, forests(schema, stop, end, parent)):
                yield [(start, stop, index, parent), *inside, *rest]


def random_scores(schema, length, seed):
    rng, spans = np.random.default_rng(seed), length * (length + 1) // 2
    nodes = rng.normal(-(seed % 3), 2, (spans, 1 + len(schema.chains))).astype(np.float32)
    nodes[:, 0] = 0
    edges = -rng.exponential(1, (spans, len(schema.labels), len(schema.labels))).astype(np.float32)
    return rng.normal(size=len(schema.roots)), nodes, edges


def every_tree(schema, length, roots, nodes, edges):
    def score(start, end, index, parent):
        span, child = span_index(start, end), schema.chains[index - 1][0]
        edge = 0 if edges is None else edges[span, schema.index[child], schema.index[parent]]
        return nodes[span, index] + edge - PENALTY * ((parent, child) not in schema.links)

    return [
        (roots[root] + sum(score(*node) for node in forest), root, [node[:3] for node in forest])
        for root, label in enumerate(schema.roots)
        for forest in forests(schema, 0, length, label)
    ]
