"""Augmentation for tools: other argument values, two requests joined, and one call cut out."""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import Any

from nestling.calls.grammar import NO_CALL, required_enums
from nestling.calls.wordings import shortenings
from nestling.decoding.pipeline import Pipeline
from nestling.decoding.steps import Subwords, Words
from nestling.outline import Outline, between, shifted
from nestling.training.augmentation.slot_replacement import Phrase, Sample
from nestling.tree import NO_INTENT, Label, Span

_JOINED_SHARE, _CROPPED_SHARE = 0.25, 0.12
_RESHAPED_SHARE, _SHORTENED_SHARE = 0.15, 0.15
_CONJUNCTIONS = ("and", "and", ",", "")
_LONGEST_JOINED = 48  # words

Value = tuple[Words, Any]
Shape = tuple[Label, ...]  # of an object's slots
Place = tuple[str | None, str | None]  # a parameter's owner, and its name


class ArgumentReplacer:
    """Values come from the same parameter of the same function, since they may be what tells the function."""

    def __init__(self, samples: Sequence[Sample[Subwords]], share: float, pipeline: Pipeline) -> None:
        self._share, self._tokenizer = share, pipeline.tokenizer
        self._chains = frozenset(pipeline.schema.chains)
        self._said: dict[Place, list[Value]] = defaultdict(list)
        self._objects: dict[Place, dict[Shape, list[Phrase[Subwords]]]] = defaultdict(dict)
        for words, outline in samples:
            for index, place in _leaves(outline).items():
                node = outline.nodes[index]
                self._said[place].append((words[node.start : node.end], node.value))
            for index, place in _objects(outline).items():
                node, inside = outline.nodes[index], _inside(outline.nodes, index)
                phrase = Phrase(words[node.start : node.end], shifted(inside, -node.start))
                self._objects[place].setdefault(tuple(own.label for own in inside), []).append(phrase)
        self._listed: dict[Place, list[list[Value]]] = {}  # the ways to say each value
        self._shortened: dict[Place, list[list[Value]]] = {}
        plain = {word for sample in samples for word in _outside_slots(sample)}
        for owner, parameter in (pair for tool in pipeline.schema.tools for pair in tool.walk()):
            legal = {str(value): value for value in parameter.enum}
            listed = {
                key: str(value)
                for key, value in pipeline.gazetteer.listed.get(parameter.name, {}).items()
                if key and value is not None and (not legal or str(value) in legal)
            }
            short = shortenings(listed if legal else {})
            short = {key: value for key, value in short.items() if not plain.issuperset(self._words(key))}
            self._listed[owner.name, parameter.name] = self._ways(listed, legal)
            self._shortened[owner.name, parameter.name] = self._ways(short, legal)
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
        sample = self._reshaped(sample, rng)
        for index, place in reversed(_leaves(sample.outline).items()):
            if rng.random() < self._share and (replacement := self._replacement(place, rng)):
                sample = _refilled(sample, index, Phrase(replacement[0], ()), replacement[1])
        return sample

    def _reshaped(self, sample: Sample[Subwords], rng: random.Random) -> Sample[Subwords]:
        """Objects give way to others, of which each shape is as likely, though few say "extra onions"."""
        for index, place in reversed(_objects(sample.outline).items()):
            if len(shapes := self._objects.get(place, {})) > 1 and rng.random() < _RESHAPED_SHARE:
                sample = _refilled(sample, index, rng.choice(rng.choice(list(shapes.values()))))
        return sample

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
        if (shortened := self._shortened.get(place)) and rng.random() < _SHORTENED_SHARE:
            return rng.choice(rng.choice(shortened))
        if (listed := self._listed.get(place)) and rng.random() < 0.5:
            return rng.choice(rng.choice(listed))
        return rng.choice(self._said[place]) if place in self._said else None

    def _ways(self, listed: Mapping[str, str], legal: Mapping[str, Any]) -> list[list[Value]]:
        ways = defaultdict(list)
        for key, value in listed.items():
            ways[value].append((self._words(key), legal.get(value)))
        return list(ways.values())

    def _words(self, key: str) -> Words:
        return [self._tokenizer.encode(word) for word in key.split()]


def _refilled(
    sample: Sample[Subwords], index: int, phrase: Phrase[Subwords], value: Any = None
) -> Sample[Subwords]:
    """With other words, and the nodes over them, inside one node."""
    (words, outline), node = sample, sample.outline.nodes[index]
    growth = len(phrase.words) - (node.end - node.start)
    nodes = [
        own._replace(
            start=own.start + growth * (own.start >= node.end), end=own.end + growth * (own.end >= node.end)
        )
        for own in outline.nodes
    ]
    nodes[index] = nodes[index]._replace(value=value)
    nodes[index + 1 : index + 1 + len(_inside(outline.nodes, index))] = shifted(phrase.nodes, node.start)
    return Sample(
        [*words[: node.start], *phrase.words, *words[node.end :]], outline._replace(nodes=tuple(nodes))
    )


def _leaves(outline: Outline) -> dict[int, Place]:
    parents = set(outline.parents())
    return {
        index: (parent.name, node.label.name)
        for index, (parent, node) in enumerate(zip(outline.parent_labels(), outline.nodes, strict=True))
        if index not in parents and node.label.kind == "slot"
    }


def _objects(outline: Outline) -> dict[int, Place]:
    """The innermost objects, less those with a choice, whose words may lie outside them."""
    leaves, parents, labels = _leaves(outline), outline.parents(), outline.parent_labels()
    outer = {parent for index, parent in enumerate(parents) if index not in leaves}
    return {
        index: (labels[index].name, node.label.name)
        for index, node in enumerate(outline.nodes)
        if node.label.kind == "slot" and not (node.choices or index in leaves or index in outer)
    }


def _inside(nodes: Sequence[Span], index: int) -> list[Span]:
    return list(takewhile(lambda own: own.start < nodes[index].end, nodes[index + 1 :]))


def _outside_slots(sample: Sample[Subwords]) -> list[Subwords]:
    slots = [node for node in sample.outline.nodes if node.label.kind == "slot"]
    taken = {index for node in slots for index in range(node.start, node.end)}
    return [word for index, word in enumerate(sample.words) if index not in taken]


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
