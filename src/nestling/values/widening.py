"""A slot that holds only part of a value, such as "5 hours" in ".5 hours", is widened to all of it."""

from collections.abc import Callable
from typing import Any

from nestling.tree import Tree
from nestling.words import word_spans

_MOST_WORDS = 4  # added on either side
_DOUBT = 0.5  # on the tree's probability, since the network and the grammar disagree


def widen(root: Tree, slot: Tree, resolve: Callable[[str], Any]) -> None:
    """In place, and only into words that no other leaf has."""
    leaves = [node for node in root.walk() if not node.children and node is not slot]
    least = max((node.end for node in leaves if node.end <= slot.start), default=0)
    most = min((node.start for node in leaves if node.start >= slot.end), default=root.end)
    starts = [least + start for start, _ in word_spans(root.text[least : slot.start])][-_MOST_WORDS:]
    ends = [slot.end + end for _, end in word_spans(root.text[slot.end : most])][:_MOST_WORDS]

    start, end, value = slot.start, slot.end, slot.value
    for own in reversed(starts):
        if (found := resolve(root.text[own:end])) not in (None, value):
            start, value = own, found
    for own in ends:
        if (found := resolve(root.text[start:own])) not in (None, value):
            end, value = own, found
    if value == slot.value:
        return
    holders = [node for node in root.walk() if node.start <= slot.start and slot.end <= node.end]
    for node in holders:
        edges = min(node.start, start), max(node.end, end)
        for name, own_value in zip(("start", "end", "text"), (*edges, root.text[slice(*edges)]), strict=True):
            object.__setattr__(node, name, own_value)
    object.__setattr__(slot, "value", value)
    object.__setattr__(root, "confidence", (root.confidence or 0.0) * _DOUBT)
