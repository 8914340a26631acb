"""Counting what two collections share."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import TypeVar

from nestling.scoring.scores import Matches

Key = TypeVar("Key")


def match(wanted: Iterable[Hashable], found: Iterable[Hashable]) -> Matches:
    # Multisets, since a label may sit inside itself on one span, and a call may be made twice.
    gold, predicted = Counter(wanted), Counter(found)
    return Matches((gold & predicted).total(), gold.total(), predicted.total())


def match_each(matched: Counter[Key], gold: Counter[Key], predicted: Counter[Key]) -> dict[Key, Matches]:
    return {key: Matches(matched[key], gold[key], predicted[key]) for key in gold | predicted}


def match_names(wanted: Iterable[str], found: Iterable[str]) -> dict[str, Matches]:
    gold, predicted = Counter(wanted), Counter(found)
    return match_each(gold & predicted, gold, predicted)
