"""The labels that a model knows, and what sits in what."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from nestling.calls.grammar import all_functions, label_paths
from nestling.calls.tools import Parameter, Tool
from nestling.choices import (
    ChoiceGroup,
    argument_groups,
    intent_group,
    with_intents_as_choices,
)
from nestling.outline import Chain, Outline, outline_of
from nestling.tree import NO_INTENT, Kind, Label, Tree, single_intents


@dataclass(frozen=True)
class Schema:
    labels: tuple[Label, ...]  # their order is that of a network's outputs
    roots: tuple[Label, ...]
    root_counts: tuple[int, ...]  # how many examples have each
    chains: tuple[Chain, ...]  # those seen below the root
    links: frozenset[tuple[Label, Label]]  # each parent seen, with its child
    tools: tuple[Tool, ...] = ()  # of a model that was trained on calls
    choices: tuple[ChoiceGroup, ...] = ()
    combinations: tuple[Label, ...] = ()  # of a multi-intent model: the roots that the examples had
    closed_links: frozenset[tuple[Label, Label]] = frozenset()  # a template's intent, and a slot with a list
    siblings: frozenset[tuple[Label, tuple[Label, ...]]] = frozenset()  # a parent, and all its children

    @classmethod
    def with_choices(cls, outlines: Sequence[Outline], tools: Sequence[Tool]) -> Schema:
        """For a family that can make choices: of tools, of several intents, or else as `learn` has it."""
        if tools:
            return cls.learn(outlines)._with_tools(tuple(tools), argument_groups(outlines, tools))
        roots = tuple(sorted({outline.root for outline in outlines}, key=repr))
        if group := intent_group(roots):
            schema = cls.learn([with_intents_as_choices(outline) for outline in outlines])
            return replace(schema, choices=(group,), combinations=roots)
        return cls.learn(outlines)

    def _with_tools(self, tools: tuple[Tool, ...], choices: tuple[ChoiceGroup, ...]) -> Schema:
        """Of the labels that the examples have, all that the tools allow."""
        paths, has_several = set(label_paths(tools, set(self.labels))), NO_INTENT in self.roots
        functions = {path[0] for path in paths}
        chains = {path[start:] for path in paths for start in range(not has_several, len(path))}
        links = {(path[-2], path[-1]) for path in paths if path[1:]}
        links |= {(NO_INTENT, function) for function in functions if has_several}
        counts = dict(zip(self.roots, self.root_counts, strict=True))
        roots = tuple(sorted(functions.union(self.roots), key=repr))
        return Schema(
            self.labels,
            roots,
            tuple(counts.get(root, 1) for root in roots),
            tuple(sorted(chains.union(self.chains), key=repr)),
            self.links | links,
            tools,
            choices,
        )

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

    def with_siblings(self, outlines: Sequence[Outline]) -> Schema:
        siblings = set()
        for outline in outlines:
            children: list[list[Label]] = [[] for _ in outline.with_root()]
            for node, parent in zip(outline.nodes, outline.parents(), strict=True):
                children[0 if parent is None else parent + 1].append(node.label)
            for node, own in zip(outline.with_root(), children, strict=True):
                siblings.add((node.label, tuple(sorted(own, key=self.index.__getitem__))))
        return replace(self, siblings=frozenset(siblings))

    @cached_property
    def index(self) -> dict[Label, int]:
        return {label: index for index, label in enumerate(self.labels)}

    @cached_property
    def tool_of(self) -> dict[Label, Tool]:
        return {Label("intent", tool.name): tool for tool in self.tools}

    @cached_property
    def shared(self) -> Parameter:
        """The parameters of slots that stand beside several calls."""
        return all_functions(self.tools)

    @cached_property
    def inner(self) -> frozenset[Label]:
        """The labels that may stand below the root."""
        return frozenset(label for chain in self.chains for label in chain)

    @cached_property
    def tagged_labels(self) -> tuple[Label, ...]:
        """The inner labels, in the order of a network's tags."""
        return tuple(label for label in self.labels if label in self.inner)

    @cached_property
    def nesting(self) -> frozenset[tuple[Kind | None, Kind | None]]:
        """Which kinds may hold which."""
        return frozenset((parent.kind, child.kind) for parent, child in self.links)

    def allows(self, parent: Label, child: Label) -> bool:
        if self.tools:
            return (parent, child) in self.links
        return child in self.inner and (parent.kind, child.kind) in self.nesting

    def knows(self, label: Label) -> bool:
        """A multi-intent model knows every combination of its intents."""
        if label in self.index or label in self.combinations:
            return True
        is_combination = bool(self.combinations) and label == Label("intent", label.name)
        return is_combination and set(single_intents(label)) <= set(self.choices[0].options)

    @property
    def has_entities_alone(self) -> bool:
        return self.roots == (NO_INTENT,) and not self.tools

    @property
    def intents(self) -> list[str]:
        """The names that a root can have, or be joined from."""
        return (
            list(self.choices[0].options)
            if self.combinations
            else [own.name for own in self.roots if own.name]
        )

    def outline_of(self, tree: Tree) -> Outline:
        """As the network learns it."""
        return with_intents_as_choices(outline_of(tree)) if self.combinations else outline_of(tree)

    def to_dict(self) -> dict[str, Any]:
        return {
            "labels": [label._asdict() for label in self.labels],
            "roots": [self.index[root] for root in self.roots],
            "root_counts": list(self.root_counts),
            "chains": [[self.index[label] for label in chain] for chain in self.chains],
            "links": sorted([self.index[parent], self.index[child]] for parent, child in self.links),
            "tools": [tool.to_dict() for tool in self.tools],
            "choices": [[self.index[group.owner], *group[1:]] for group in self.choices],
            "combinations": [label._asdict() for label in self.combinations],
            "closed_links": sorted(
                [self.index[parent], self.index[child]] for parent, child in self.closed_links
            ),
            "siblings": sorted(
                [self.index[own] for own in (parent, *held)] for parent, held in self.siblings
            ),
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
            tuple(map(Tool.from_dict, stored.get("tools", ()))),  # format 1 has none of these five
            tuple(
                ChoiceGroup(labels[owner], name, tuple(options), is_multi_label)
                for owner, name, options, is_multi_label in stored.get("choices", ())
            ),
            tuple(Label(**label) for label in stored.get("combinations", ())),
            frozenset((labels[parent], labels[child]) for parent, child in stored.get("closed_links", ())),
            frozenset(
                (labels[parent], tuple(labels[child] for child in children))
                for parent, *children in stored.get("siblings", ())
            ),
        )
