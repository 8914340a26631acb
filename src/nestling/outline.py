"""A tree as the models see it: labelled spans of words, in place of characters."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from nestling.tree import MAX_DEPTH, Label, Span, Tree, nested, rounded
from nestling.words import word_spans

Chain = tuple[Label, ...]  # the labels of nodes that share one span, outermost first


class Outline(NamedTuple):
    root: Label
    nodes: tuple[Span, ...]  # below the root, over word indices, parents first, in the order of the text
    confidence: float | None = None
    root_probabilities: tuple[float, ...] = ()  # of each of the schema's roots
    choices: Mapping[str, Any] | None = None  # the root's

    def with_root(self) -> tuple[Span, ...]:
        """The root, whose end is not known here, and then the nodes."""
        return (Span(self.root, 0, 0, choices=self.choices), *self.nodes)

    def chains(self) -> dict[tuple[int, int], Chain]:
        chains: dict[tuple[int, int], Chain] = {}
        for node in self.nodes:
            chains[node.start, node.end] = (*chains.get((node.start, node.end), ()), node.label)
        return chains

    def parents(self) -> list[int | None]:
        """For each node, the index of its parent; None stands for the root."""
        parents: list[int | None] = []
        enclosing: list[int] = []
        for index, node in enumerate(self.nodes):
            while enclosing and self.nodes[enclosing[-1]].end <= node.start:
                enclosing.pop()
            parents.append(enclosing[-1] if enclosing else None)
            enclosing.append(index)
        return parents

    def parent_labels(self) -> list[Label]:
        return [self.root if parent is None else self.nodes[parent].label for parent in self.parents()]


def shifted(nodes: Iterable[Span], distance: int) -> tuple[Span, ...]:
    return tuple(node._replace(start=node.start + distance, end=node.end + distance) for node in nodes)


def between(nodes: Sequence[Span], start: int, end: int) -> tuple[Span, ...]:
    """Of nodes in text order, those that lie whole in this stretch, counted from its start."""
    first, last = (bisect_left(nodes, edge, key=lambda node: node.start) for edge in (start, end))
    return shifted((node for node in nodes[first:last] if node.end <= end), -start)


def outline_of(tree: Tree) -> Outline:
    """Widen each node to whole words. A word that two siblings share goes to the first."""
    words = list(word_spans(tree.text))
    starts, ends = [start for start, _ in words], [end for _, end in words]
    nodes: list[Span] = []

    def add_children(parent: Tree, first_free: int) -> None:
        for child in parent.children:
            start, end = max(first_free, bisect_right(ends, child.start)), bisect_left(starts, child.end)
            if start < end:
                nodes.append(Span(child.full_label, start, end, None, child.value, child.choices or None))
                add_children(child, start)
                first_free = end

    add_children(tree, 0)
    return Outline(tree.full_label, tuple(nodes), choices=tree.choices or None)


def tree_of(outline: Outline, text: str, words: Sequence[tuple[int, int]]) -> Tree:
    spans: list[tuple[Any, ...]] = [(outline.root, 0, len(text), outline.confidence, None, outline.choices)]
    nodes = outline.nodes if len(outline.nodes) < MAX_DEPTH else _shallow_nodes(outline)
    for label, start, end, confidence, value, choices in nodes:
        spans.append((label, words[start][0], words[end - 1][1], rounded(confidence or 0.0), value, choices))
    return nested(text, spans, trusted=True)


def _shallow_nodes(outline: Outline) -> list[Span]:
    """A model may nest a long, odd text without end."""
    depths: list[int] = []
    for parent in outline.parents():
        depths.append(1 if parent is None else depths[parent] + 1)
    return [node for node, depth in zip(outline.nodes, depths, strict=True) if depth < MAX_DEPTH]
