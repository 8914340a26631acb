"""The RINE family's decoder: the partial tree is the input, and each step inserts one node."""

from bisect import insort
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from nestling.decoding.steps import (
    SUBWORD_IDS,
    Array,
    Arrays,
    Constraints,
    Request,
    Steps,
    Words,
    integers,
    log_softmax,
    probabilities,
    probability,
)
from nestling.decoding.subwords import SpecialTokens
from nestling.outline import Outline
from nestling.schema import Schema
from nestling.settings import Settings
from nestling.tree import Label, Span, in_text_order

# The input's markers: 0 is a subword of text, then a closing bracket, then each label's opening bracket.
CLOSING_MARKER = 1
FIRST_LABEL_MARKER = 2
# An output that not every network has: the log-probabilities of a word's tags, [subwords, 2, labels].
TAGS = "tags"


class Item(NamedTuple):
    """A word or a node of the partial tree: its words, and where in the input the two pointers find it."""

    start: int
    end: int
    start_position: int
    end_position: int
    label: Label | None


class Site(NamedTuple):
    """Neighbours under one parent, any run of which a new node may wrap."""

    parent: Label | None
    items: list[Item]


class Place(NamedTuple):
    """The ends of a run of items."""

    first: Item
    last: Item


class Pointers(NamedTuple):
    """The log-probabilities that a node starts, and that it ends, at each position of the input."""

    starts: list[float]
    ends: list[float]

    @property
    def highest(self) -> float:
        """No place scores more."""
        return max(self.starts) + max(self.ends)

    def score(self, place: Place) -> float:
        return self.starts[place.first.start_position] + self.ends[place.last.end_position]

    def likeliest(self, places: Iterable[Place]) -> Place | None:
        return max(places, key=lambda own: (self.score(own), own.first.start, own.last.end), default=None)


class Partial(NamedTuple):
    """A tree being built, as the network reads it, and where the next node may go."""

    inputs: Arrays
    sites: list[Site]
    first_subwords: list[int]  # each word's position in the input

    def pointer_masks(self) -> tuple[Array, Array]:
        """Added to the pointers' scores: 0 where a node may start or end, else minus infinity."""
        masks = np.full((2, len(self.inputs[SUBWORD_IDS])), -np.inf, np.float32)
        for site in self.sites:
            masks[0, [item.start_position for item in site.items]] = 0
            masks[1, [item.end_position for item in site.items]] = 0
        return masks[0], masks[1]

    def pointers(self, scores: Arrays) -> Pointers:
        masked = zip((scores["starts"], scores["ends"]), self.pointer_masks(), strict=True)
        return Pointers(*(log_softmax(own[: len(mask)] + mask).tolist() for own, mask in masked))


class InsertionDecoder:
    """Top-down, a new node wraps bare words; bottom-up, it wraps whatever has no parent yet."""

    max_words = 256
    max_nodes: int | None = 64
    reserved_subwords = 2 * (64 + 1)

    def __init__(self, schema: Schema, settings: Settings, special_tokens: SpecialTokens) -> None:
        self._schema = schema
        self._special_tokens = special_tokens
        self.top_down = self.obeys_roots = settings.rine.order == "top-down"
        self._end_offset = 0 if settings.rine.end_pointer == "after" else -1
        self.end_of_prediction = len(schema.labels)
        self._roots = integers([schema.index[root] for root in schema.roots])
        self._tag_columns = {label: column for column, label in enumerate(schema.tagged_labels)}
        self._longest_chain = max(map(len, schema.chains), default=0)

    def partial(self, words: Words, nodes: Sequence[Span]) -> Partial:
        """Lay out the words with these nodes, which are in text order and include any root."""
        subwords, markers = [self._special_tokens.opening], [0]
        sites: list[Site] = []
        first_subwords = []
        unopened = list(reversed(nodes))

        def add_marker(marker: int) -> None:
            subwords.append(self._special_tokens.unknown)
            markers.append(marker)

        def add_children(parent: Label | None, word: int, end: int) -> None:
            items = []
            while word < end:
                start, first, label = word, len(subwords), None
                if unopened and unopened[-1].start == word:
                    label, _, word, *_ = unopened.pop()
                    add_marker(FIRST_LABEL_MARKER + self._schema.index[label])
                    add_children(label, start, word)
                    add_marker(CLOSING_MARKER)
                else:
                    first_subwords.append(first)
                    subwords.extend(words[word])
                    markers.extend([0] * len(words[word]))
                    word += 1
                items.append(Item(start, word, first, len(subwords) + self._end_offset, label))
            if self.top_down:
                runs = groupby(items, key=lambda item: item.label is None)
                sites.extend(Site(parent, list(run)) for is_bare, run in runs if is_bare)
            elif parent is None:
                sites.append(Site(None, items))

        add_children(None, 0, len(words))
        inputs = {
            SUBWORD_IDS: integers([*subwords, self._special_tokens.closing]),
            "markers": integers([*markers, 0]),
        }
        return Partial(inputs, sites, first_subwords)

    def with_node(self, nodes: Sequence[Span], node: Span) -> tuple[Span, ...]:
        return in_text_order([*nodes, node] if self.top_down else [node, *nodes])

    def decode(self, words: Words, constraints: Constraints) -> Steps[Outline]:
        return self._decode_top_down(words, constraints) if self.top_down else self._decode_bottom_up(words)

    def _decode_top_down(self, words: Words, constraints: Constraints) -> Steps[Outline]:
        roots = np.zeros(1)
        if len(self._roots) > 1:
            scores = yield Request("scores", self.partial(words, ()).inputs)
            roots = log_softmax(scores["labels"])[self._roots]
        best = int((roots + constraints.root_mask(len(roots))).argmax())
        root, whole = self._schema.roots[best], roots[best]
        nodes: tuple[Span, ...] = ()
        while self._schema.inner and len(nodes) != self.max_nodes:
            partial = self.partial(words, (Span(root, 0, len(words)), *nodes))
            node, score = self._best_insertion(partial, nodes, (yield Request("scores", partial.inputs)))
            whole += score
            if node is None:
                break
            nodes = self.with_node(nodes, node)
        return Outline(root, nodes, probability(whole), probabilities(roots))

    def _decode_bottom_up(self, words: Words) -> Steps[Outline]:
        nodes: tuple[Span, ...] = ()
        whole, roots = 0.0, np.zeros(0)
        while True:
            partial = self.partial(words, nodes)
            scores = yield Request("scores", partial.inputs)
            node, score = self._best_insertion(partial, nodes, scores)
            has_ended = node is None or len(nodes) == self.max_nodes
            if has_ended and nodes and self._is_root(nodes[0], len(words)):
                break
            roots = log_softmax(scores["labels"])[self._roots]
            if node is None or has_ended:
                # It stopped short of a root: take its best, and dissolve the nodes that may not sit in it.
                root, whole = self._schema.roots[roots.argmax()], whole + roots.max()
                return self._without_misfits(Outline(root, nodes, probability(whole), probabilities(roots)))
            whole += score
            nodes = self.with_node(nodes, node)
            if self._is_root(node, len(words)) and node.label not in self._schema.inner:
                break  # nothing may wrap this root, so only the end can follow
        return Outline(nodes[0].label, nodes[1:], probability(whole), probabilities(roots))

    def _is_root(self, node: Span, length: int) -> bool:
        return node.end - node.start == length and node.label in self._schema.roots

    def _without_misfits(self, outline: Outline) -> Outline:
        for index, (parent, node) in enumerate(zip(outline.parent_labels(), outline.nodes, strict=True)):
            if not self._schema.allows(parent, node.label):
                rest = outline.nodes[:index] + outline.nodes[index + 1 :]
                return self._without_misfits(outline._replace(nodes=rest))
        return outline

    def _best_insertion(
        self, partial: Partial, nodes: Sequence[Span], scores: Arrays
    ) -> tuple[Span | None, float]:
        """The next node and its log-probability. None ends the prediction, if no likelier label fits."""
        labels = log_softmax(scores["labels"])
        node, score, best = None, labels[self.end_of_prediction], -np.inf
        if not partial.sites:
            return node, score
        pointers = partial.pointers(scores)
        stacked = Counter((own.start, own.end) for own in nodes)
        for index in np.argsort(-labels, kind="stable"):
            if labels[index] < best or (index == self.end_of_prediction and node is None):
                break
            if index == self.end_of_prediction:
                continue
            label = self._schema.labels[index]
            guided = self._guided_by_tags(pointers, label, partial, scores)
            if labels[index] + guided.highest < best:
                continue  # without trying its places
            places = (place for site in partial.sites for place in self._places(label, site, stacked, guided))
            place = guided.likeliest(places)
            if place and (guided_score := labels[index] + guided.score(place)) > best:
                best, score = guided_score, labels[index] + pointers.score(place)
                node = Span(label, place.first.start, place.last.end, probability(score))
                if TAGS not in scores:
                    break  # every label has the same pointers, so nothing else speaks for a less likely one
        return node, score

    def _guided_by_tags(self, pointers: Pointers, label: Label, partial: Partial, scores: Arrays) -> Pointers:
        """A node's first word should open a node of this label, and its last word should lie in one."""
        if TAGS not in scores or label not in self._tag_columns:
            return pointers
        inside, opening = scores[TAGS][partial.first_subwords, :, self._tag_columns[label]].T.tolist()
        starts, ends = map(list, pointers)
        for site in partial.sites:
            for item in site.items:
                starts[item.start_position] += opening[item.start]
                ends[item.end_position] += inside[item.end - 1]
        return Pointers(starts, ends)

    def _places(
        self, label: Label, site: Site, stacked: Counter[tuple[int, int]], pointers: Pointers
    ) -> Iterator[Place]:
        """Runs that this label may wrap: of those that end at one item, only the likeliest."""
        fits = [item.label is None or self._schema.allows(label, item.label) for item in site.items]
        if site.parent is None and label in self._schema.roots and all(fits):
            yield Place(site.items[0], site.items[-1])
        if label in self._schema.inner if site.parent is None else self._schema.allows(site.parent, label):
            firsts: list[Item] = []  # the likeliest is last
            for last, fit in zip(site.items, fits, strict=True):
                if not fit:
                    firsts.clear()
                    continue
                insort(firsts, last, key=lambda item: pointers.starts[item.start_position])
                for first in reversed(firsts):
                    if stacked[first.start, last.end] < self._longest_chain:
                        yield Place(first, last)
                        break
