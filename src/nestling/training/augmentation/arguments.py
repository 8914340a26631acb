"""Augmentation for tools: other argument values, two requests joined, and one call cut out."""

import random
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from nestling.calls.grammar import NO_CALL, required_enums
from nestling.decoding.pipeline import Pipeline
from nestling.decoding.steps import Subwords, Words
from nestling.outline import Outline, between, shifted
from nestling.training.augmentation.slot_replacement import Sample
from nestling.tree import NO_INTENT, Span

_JOINED_SHARE, _CROPPED_SHARE = 0.25, 0.12
_CONJUNCTIONS = ("and", "and", ",", "")
_LONGEST_JOINED = 48  # words

Value = tuple[Words, Any]
Place = tuple[str | None, str | None]  # a parameter's owner, and its name


class ArgumentReplacer:
    """Values come from the same parameter of the same function, since they may be what tells the function."""

    def __init__(self, samples: Sequence[Sample[Subwords]], share: float, pipeline: Pipeline) -> None:
        self._share, self._tokenizer = share, pipeline.tokenizer
        self._chains = frozenset(pipeline.schema.chains)
        self._said: dict[Place, list[Value]] = defaultdict(list)
        for words, outline in samples:
            for index, place in _leaves(outline).items():
                node = outline.nodes[index]
                self._said[place].append((words[node.start : node.end], node.value))
        self._listed: dict[Place, list[list[Value]]] = {}  # the ways to say each value
        for owner, parameter in (pair for tool in pipeline.schema.tools for pair in tool.walk()):
            ways, legal = defaultdict(list), {str(value): value for value in parameter.enum}
            for key, value in pipeline.gazetteer.listed.get(parameter.name, {}).items():
                if key and value is not None and (not legal or str(value) in legal):
                    ways[str(value)].append((self._words(key), legal.get(str(value))))
            self._listed[owner.name, parameter.name] = list(ways.values())
        self._telling = required_enums(pipeline.schema.tools)
        # A user with no example of several calls has not asked for them.
        has_several = NO_INTENT in pipeline.schema.roots
        self._joinable = [own for sample in samples if has_several and (own := _as_several(sample))]

    def augment(self, sample: Sample[Subwords], rng: random.Random) -> Sample[Subwords]:
        augmented = self._augmented(sample, rng)
        # A tree that the user wrote may have labels that the tools lack, and so no new chain is known for it.
        return augmented if self._chains.issuperset(augmented.outline.chains().values()) else sample

    def _augmented(self, sample: Sample[Subwords], rng: random.Random) -> Sample[Subwords]:
        if self._joinable and rng.random() < _JOINED_SHARE and (first := _as_several(sample)):
            second, conjunction = rng.choice(self._joinable), self._words(rng.choice(_CONJUNCTIONS))
            if (offset := len(first.words) + len(conjunction)) + len(second.words) <= _LONGEST_JOINED:
                nodes = (*first.outline.nodes, *shifted(second.outline.nodes, offset))
                sample = Sample([*first.words, *conjunction, *second.words], Outline(NO_INTENT, nodes))
        elif rng.random() < _CROPPED_SHARE:
            sample = self._cropped(sample, rng)
        words, nodes_now = list(sample.words), list(sample.outline.nodes)
        for index, place in reversed(_leaves(sample.outline).items()):
            if rng.random() < self._share and (replacement := self._replacement(place, rng)):
                _, start, end, *_ = nodes_now[index]
                words[start:end], growth = replacement[0], len(replacement[0]) - (end - start)
                nodes_now[index] = nodes_now[index]._replace(value=replacement[1])
                nodes_now = [
                    own._replace(
                        start=own.start + growth * (own.start >= end), end=own.end + growth * (own.end >= end)
                    )
                    for own in nodes_now
                ]
        return Sample(words, sample.outline._replace(nodes=tuple(nodes_now)))

    def _cropped(self, sample: Sample[Subwords], rng: random.Random) -> Sample[Subwords]:
        """One call's own words, such as "large fries", if a required enum among them tells its function."""
        if not (several := _as_several(sample)):
            return sample
        nodes = several.outline.nodes
        call = rng.choice([node for node in nodes if node.label.kind == "intent"])
        inside = tuple(node for node in between(nodes, call.start, call.end) if node.label.kind == "slot")
        is_told = any((call.label.name, node.label.name) in self._telling for node in inside)
        if not is_told or call.choices or any(node.choices for node in inside):
            return sample
        return Sample(several.words[call.start : call.end], Outline(call.label, inside))

    def _replacement(self, place: Place, rng: random.Random) -> Value | None:
        if (listed := self._listed.get(place)) and rng.random() < 0.5:
            return rng.choice(rng.choice(listed))
        return rng.choice(self._said[place]) if place in self._said else None

    def _words(self, key: str) -> Words:
        return [self._tokenizer.encode(word) for word in key.split()]


def _leaves(outline: Outline) -> dict[int, Place]:
    parents = set(outline.parents())
    return {
        index: (parent.name, node.label.name)
        for index, (parent, node) in enumerate(zip(outline.parent_labels(), outline.nodes, strict=True))
        if index not in parents and node.label.kind == "slot"
    }


def _as_several(sample: Sample[Subwords]) -> Sample[Subwords] | None:
    """With its calls under a root that has no intent. None if it has no call, or calls that share words."""
    words, outline = sample
    if outline.root == NO_INTENT:
        if not outline.nodes:
            return None
        pairs = zip(outline.parents(), outline.nodes, strict=True)
        return (
            sample if all(node.label.kind == "intent" for parent, node in pairs if parent is None) else None
        )
    if outline.root == NO_CALL:
        return None
    start = outline.nodes[0].start if outline.nodes else 0
    end = max((node.end for node in outline.nodes), default=len(words))
    call = Span(outline.root, start, end, choices=outline.choices)
    return Sample(words, Outline(NO_INTENT, (call, *outline.nodes)))
