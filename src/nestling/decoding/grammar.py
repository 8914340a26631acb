"""What it costs for a node to sit in its parent. Class 0 is "no node", and the others are the chains."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nestling.decoding.steps import Array
from nestling.schema import Schema
from nestling.tree import Kind, Label


class Context(NamedTuple):
    """All that a node needs to know of its parent. Labels that hold alike share one."""

    seen: frozenset[int]  # the classes that it held in training, which cost nothing
    unseen: Sequence[float]  # for each class, what it scores otherwise: a penalty, or minus infinity

    def fit(self, chain: int) -> float:
        return 0.0 if chain in self.seen else self.unseen[chain]


@dataclass(frozen=True)
class Grammar:
    contexts: list[Context]
    inside: list[int]  # for each class, the context below it
    outermost: list[int]  # for each class, its first label
    below_root: list[int]  # for each root, the context below it

    @classmethod
    def of(cls, schema: Schema, unseen_penalty: float, with_edges: bool) -> Grammar:
        opened_by: dict[Label, list[int]] = defaultdict(list)
        for index, chain in enumerate(schema.chains, 1):
            opened_by[chain[0]].append(index)
        seen: dict[Label, set[int]] = defaultdict(set)
        for parent, child in schema.links:
            seen[parent].update(opened_by[child])

        def unseen_under(kind: Kind | None) -> list[float]:
            allowed = (not schema.tools and (kind, own[0].kind) in schema.nesting for own in schema.chains)
            return [0.0, *(-unseen_penalty if is_allowed else -math.inf for is_allowed in allowed)]

        unseen = {kind: unseen_under(kind) for kind in {label.kind for label in schema.labels}}
        keys = {  # edge scores tell every parent apart
            label: (frozenset(seen[label]), label.kind, label if with_edges else None)
            for label in schema.labels
        }
        numbers = {key: number for number, key in enumerate(dict.fromkeys(keys.values()))}
        return cls(
            [Context(classes, unseen[kind]) for classes, kind, _ in numbers],
            [0, *(numbers[keys[chain[-1]]] for chain in schema.chains)],
            [0, *(schema.index[chain[0]] for chain in schema.chains)],
            [numbers[keys[root]] for root in schema.roots],
        )

    @cached_property
    def fit(self) -> Array:
        """[contexts, classes]. It grows with the square of the labels, so it is made only when needed."""
        table = np.array([context.unseen for context in self.contexts], np.float32)
        for row, context in zip(table, self.contexts, strict=True):
            row[list(context.seen)] = 0
        return table

    @cached_property
    def lawless(self) -> Grammar:
        """One in which any node may sit anywhere for nothing."""
        classes, roots = len(self.inside), len(self.below_root)
        return Grammar([Context(frozenset(), [0.0] * classes)], [0] * classes, self.outermost, [0] * roots)

    def under_root(self, root: int) -> Context:
        return self.contexts[self.below_root[root]]

    def under(self, chain: int) -> Context:
        return self.contexts[self.inside[chain]]
