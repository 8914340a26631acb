"""The labels that a model knows, and what sits in what."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from nestling.calls.tools import Tool
from nestling.outline import Chain, Outline
from nestling.tree import Kind, Label


@dataclass(frozen=True)
class Schema:
    labels: tuple[Label, ...]  # their order is that of a network's outputs
    roots: tuple[Label, ...]
    root_counts: tuple[int, ...]  # how many examples have each
    chains: tuple[Chain, ...]  # those seen below the root
    links: frozenset[tuple[Label, Label]]  # each parent seen, with its child
    tools: tuple[Tool, ...] = ()  # of a model that was trained on calls

    @classmethod
    def learn(cls, outlines: Sequence[Outline]) -> Schema:
        counts = Counter(outline.root for outline in outlines)
        roots = tuple(sorted(counts, key=repr))
        chains = {chain for outline in outlines for chain in outline.chains().values()}
        links = {
            (parent, node.label)
            for outline in outlines
            for parent, node in zip(outline.parent_labels(), outline.nodes, strict=True)
        }
        return cls(
            tuple(sorted(set(roots).union(*chains), key=repr)),
            roots,
            tuple(counts[root] for root in roots),
            tuple(sorted(chains, key=repr)),
            frozenset(links),
        )

    @cached_property
    def index(self) -> dict[Label, int]:
        return {label: index for index, label in enumerate(self.labels)}

    @cached_property
    def inner(self) -> frozenset[Label]:
        """The labels that may stand below the root."""
        return frozenset(label for chain in self.chains for label in chain)

    @cached_property
    def nesting(self) -> frozenset[tuple[Kind | None, Kind | None]]:
        """Which kinds may hold which."""
        return frozenset((parent.kind, child.kind) for parent, child in self.links)

    def allows(self, parent: Label, child: Label) -> bool:
        return child in self.inner and (parent.kind, child.kind) in self.nesting

    def to_dict(self) -> dict[str, Any]:
        return {
            "labels": [label._asdict() for label in self.labels],
            "roots": [self.index[root] for root in self.roots],
            "root_counts": list(self.root_counts),
            "chains": [[self.index[label] for label in chain] for chain in self.chains],
            "links": sorted([self.index[parent], self.index[child]] for parent, child in self.links),
        }

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Schema:
        labels = tuple(Label(**label) for label in stored["labels"])
        return cls(
            labels,
            tuple(labels[root] for root in stored["roots"]),
            tuple(stored["root_counts"]),
            tuple(tuple(labels[label] for label in chain) for chain in stored["chains"]),
            frozenset((labels[parent], labels[child]) for parent, child in stored["links"]),
        )
