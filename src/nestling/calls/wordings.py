"""The ways in which people say an enum's value, other than as it is listed."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

_LEAST_LETTERS = 4  # a shorter word is too easily another one: "up" in "seven up", "as" for "a"
_ENDINGS = (  # of an English noun, and of the same in the other number
    (r"ies$", "y"),
    (r"(?<=[ox])es$|(?<=[cs]h)es$|(?<!s)s$", ""),
    (r"(?<=[^aeiou])y$", "ies"),
    (r"(?<=[sx])$|(?<=[cs]h)$|(?<=to)$", "es"),
    (r"(?<=[a-z])$", "s"),
)


def variants(names: Mapping[str, Any]) -> dict[str, Any]:
    """For names and their values: each in the other number, and as one word.

    >>> sorted(variants({"fish pie": 1, "peaches": 2}))
    ['fish pies', 'fishpie', 'fishpies', 'peach']
    """
    return _unambiguous(names, _variants)


def shortenings(names: Mapping[str, Any]) -> dict[str, Any]:
    """The beginnings and ends of names that still tell their value.

    >>> shortenings({"fish pie": 1, "fish soup": 2})
    {'soup': 2}
    """
    return _unambiguous(names, _parts)


def _unambiguous(names: Mapping[str, Any], wordings: Callable[[list[str]], Iterable[str]]) -> dict[str, Any]:
    found = dict.fromkeys(
        (wording, value)
        for name, value in names.items()
        if value is not None and len(name) >= _LEAST_LETTERS and name.replace(" ", "").isalpha()
        for wording in wordings(name.split())
        if len(wording) >= _LEAST_LETTERS and wording not in names
    )
    counts = Counter(wording for wording, _ in found)
    return {wording: value for wording, value in found if counts[wording] == 1}


def _variants(words: list[str]) -> Iterator[str]:
    for noun in [" ".join(words)] + ["".join(words)] * (len(words) == 2):
        yield noun
        yield next(
            (re.sub(ending, other, noun) for ending, other in _ENDINGS if re.search(ending, noun)), noun
        )


def _parts(words: list[str]) -> Iterator[str]:
    return (" ".join(part) for cut in range(1, len(words)) for part in (words[:cut], words[cut:]))
