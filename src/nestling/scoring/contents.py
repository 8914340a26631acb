"""What a dataset holds."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from nestling.tree import Label, Tree, single_labels
from nestling.words import word_spans


@dataclass(frozen=True)
class Contents:
    depths: Counter[int]  # trees by depth; a bare root has depth 1
    longest: int  # in words
    labels: Counter[Label]  # nodes by label
    parents: Mapping[Label, Counter[Label | None]]  # where each label's nodes sit; None for a root


def describe(trees: Iterable[Tree]) -> Contents:
    """Count depths, labels, and what sits in what."""
    depths: Counter[int] = Counter()
    parents: defaultdict[Label, Counter[Label | None]] = defaultdict(Counter)
    longest = 0
    for tree in trees:
        depths[tree.depth] += 1
        longest = max(longest, sum(1 for _ in word_spans(tree.text)))
        roots = single_labels(tree.full_label)
        for root in roots if tree.label is not None else ():
            parents[root][None] += 1
        for node in tree.walk():
            for child in node.children:
                parents[child.full_label].update(roots if node is tree else [node.full_label])
    labels = Counter({label: places.total() for label, places in parents.items()})
    return Contents(depths, longest, labels, dict(parents))
