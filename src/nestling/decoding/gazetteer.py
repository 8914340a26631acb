"""The gazetteer: value lists and regexes that travel with a model, point out likely nodes and give values."""

from __future__ import annotations

import json
import logging
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any

from nestling.patterns import find_in_time
from nestling.words import words_of

_LONGEST_HINT = 12  # words
_SHORT_TEXT = 100  # characters
_APOSTROPHES = str.maketrans({"’": "'", "‘": "'", "ʼ": " ' "})  # the last is a letter, so it needs parting
_log = logging.getLogger("nestling")


def key_of(text: str) -> str:
    """The same for all spellings that differ only in case or spacing."""
    return " ".join(words_of(text)).casefold()


_remembered_key = lru_cache(maxsize=4096)(key_of)  # a slot's few usual values come again and again


def folded(key: str) -> str:
    """The same also across apostrophes, and across composed and decomposed letters.

    Keys are stored unfolded: models, checkpoints and the digests of seen texts all hold them so.
    """
    return key if key.isascii() else unicodedata.normalize("NFD", key).translate(_APOSTROPHES)


def _by_folded_key(values: dict[str, Any]) -> dict[str, Any]:
    """The entries whose keys folding changes."""
    return {folded(key): value for key, value in values.items() if not key.isascii()}


def _look_up(key: str, values: dict[str, Any], by_folded_key: dict[str, Any], default: Any) -> Any:
    if key in values:
        return values[key]
    key = folded(key)
    return values.get(key, by_folded_key.get(key, default))


@dataclass(frozen=True)
class Gazetteer:
    listed: dict[str, dict[str, Any]] = field(default_factory=dict)  # label, key, value (None if in doubt)
    synonyms: dict[str, Any] = field(default_factory=dict)  # key, value: for every label
    regexes: dict[str, list[str]] = field(default_factory=dict)  # by label

    def __bool__(self) -> bool:
        return bool(self.listed or self.synonyms or self.regexes)

    def wordings(self) -> Iterator[str]:
        return chain(self.synonyms, *self.listed.values())

    def value(self, label: str, text: str) -> Any:
        key = _remembered_key(text) if len(text) <= _SHORT_TEXT else key_of(text)
        return _look_up(key, self.listed.get(label, {}), self._folded_lists.get(label, {}), self.synonym(key))

    def synonym(self, key: str, default: Any = None) -> Any:
        return _look_up(key, self.synonyms, self._folded_synonyms, default)

    def matches(self, text: str, words: Sequence[tuple[int, int]]) -> Iterator[tuple[str, int, int]]:
        """A label, first word and end word for each longest listed value, and each match of a regex."""
        keys = [folded(text[start:end].casefold()) for start, end in words]
        covered: dict[str, int] = defaultdict(int)
        for first, key in enumerate(keys):
            for end in range(
                min(len(keys), first + self._longest_from.get(key.partition(" ")[0], 0)), first, -1
            ):
                for label in self._labels_by_key.get(" ".join(keys[first:end]), ()):
                    if end > covered[label]:
                        covered[label] = end
                        yield label, first, end
        if not self.regexes:
            return
        firsts = {start: index for index, (start, _) in enumerate(words)}
        ends = {end: index for index, (_, end) in enumerate(words, 1)}
        for label, pattern in self._patterns:
            if (found := find_in_time(pattern, text)) is None:
                _log.warning("a regex of %r is too slow, and was skipped for one text; simplify it", label)
            for start, end in found or ():
                if start < end and start in firsts and end in ends:
                    yield label, firsts[start], ends[end]

    @cached_property
    def _labels_by_key(self) -> dict[str, list[str]]:
        labels = defaultdict(list)
        for label, values in self.listed.items():
            for key in values:
                labels[folded(key)].append(label)
        return dict(labels)

    @cached_property
    def _longest_from(self) -> dict[str, int]:
        """For a word, the length of the longest key that it begins."""
        longest: dict[str, int] = {}
        for key in self._labels_by_key:
            first = key.partition(" ")[0]
            longest[first] = min(_LONGEST_HINT, max(longest.get(first, 0), key.count(" ") + 1))
        return longest

    @cached_property
    def _folded_lists(self) -> dict[str, dict[str, Any]]:
        return {label: _by_folded_key(values) for label, values in self.listed.items()}

    @cached_property
    def _folded_synonyms(self) -> dict[str, Any]:
        return _by_folded_key(self.synonyms)

    @cached_property
    def _patterns(self) -> list[tuple[str, Any]]:
        if not self.regexes:
            return []
        import regex  # only a model that has any waits for it

        return [(label, regex.compile(each, regex.I)) for label, own in self.regexes.items() for each in own]

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, content: str) -> Gazetteer:
        return cls(**json.loads(content))
