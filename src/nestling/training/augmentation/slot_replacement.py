"""Slot replacement: a slot, with all that it holds, is replaced by another of its label."""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Generic, NamedTuple, TypeVar

from nestling.outline import Outline, shifted
from nestling.tree import Label, Span

Word = TypeVar("Word")  # its text, or its subwords

REPLACED_SHARE = 0.6  # of the slots, by default


class Sample(NamedTuple, Generic[Word]):
    words: Sequence[Word]
    outline: Outline


class Phrase(NamedTuple, Generic[Word]):
    """Words and the nodes over them, counted from the first word."""

    words: Sequence[Word]
    nodes: Sequence[Span]


class SlotReplacer(Generic[Word]):
    """Only the outermost node of a span is replaced, so no new chain of labels arises."""

    def __init__(
        self, samples: Sequence[Sample[Word]], share: float, listed: Mapping[str, Sequence[Sequence[Word]]]
    ) -> None:
        self._listed = listed
        self._share = share
        self._phrases: dict[Label, list[Phrase[Word]]] = defaultdict(list)
        for words, outline in samples:
            self._collect(Phrase(words, outline.nodes))

    def _collect(self, phrase: Phrase[Word], parent_shares_span: bool = False) -> None:
        for node, inside in _children(phrase):
            if node.label.kind == "slot" and not (
                parent_shares_span and len(inside.words) == len(phrase.words)
            ):
                self._phrases[node.label].append(inside)
            self._collect(inside, parent_shares_span=True)

    def _replacement(self, label: Label, rng: random.Random) -> Phrase[Word]:
        """Half the time, where the label has a value list, one of its values."""
        if (listed := self._listed.get(label.name or "")) and rng.random() < 0.5:
            return Phrase(rng.choice(listed), ())
        return rng.choice(self._phrases[label])

    def augment(self, sample: Sample[Word], rng: random.Random) -> Sample[Word]:
        words, nodes = self._augment(Phrase(sample.words, sample.outline.nodes), rng)
        return Sample(words, sample.outline._replace(nodes=tuple(nodes)))

    def _augment(
        self, phrase: Phrase[Word], rng: random.Random, parent_shares_span: bool = False
    ) -> Phrase[Word]:
        words: list[Word] = []
        nodes: list[Span] = []
        copied = 0
        for node, inside in _children(phrase):
            is_free = node.label.kind == "slot" and not (
                parent_shares_span and len(inside.words) == len(phrase.words)
            )
            if is_free and rng.random() < self._share:
                inside = self._replacement(node.label, rng)
            else:
                inside = self._augment(inside, rng, parent_shares_span=True)
            words += phrase.words[copied : node.start]
            nodes += shifted([Span(node.label, 0, len(inside.words)), *inside.nodes], len(words))
            words += inside.words
            copied = node.end
        return Phrase([*words, *phrase.words[copied:]], nodes)


def _children(phrase: Phrase[Word]) -> Iterator[tuple[Span, Phrase[Word]]]:
    """Each outermost node, and what it holds."""
    index = 0
    while index < len(phrase.nodes):
        node, first_inside = phrase.nodes[index], index + 1
        index = first_inside
        while index < len(phrase.nodes) and phrase.nodes[index].start < node.end:
            index += 1
        yield (
            node,
            Phrase(
                phrase.words[node.start : node.end], shifted(phrase.nodes[first_inside:index], -node.start)
            ),
        )
