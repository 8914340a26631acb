"""Spelling correction: the network reads a word that nobody knows as the known word one slip away."""

import string
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Self

from nestling.words import word_spans

_LEAST_LETTERS, _MOST_LETTERS = 3, 24
_LEAST_TO_REPLACE = 4  # letters; among shorter words, one letter is most of the difference
_MOST_IN_ALPHABET = 64


class Speller:
    """`words` are in lower case, with the likeliest first. With none, it corrects nothing."""

    def __init__(self, words: Sequence[str] = (), alphabet: str = "") -> None:
        self._ranks = dict(zip(words, range(len(words)), strict=True))
        self._alphabet = alphabet
        self._remembered = lru_cache(maxsize=2**13)(self._one_slip_from)

    @classmethod
    def learn(cls, own: Iterable[str], general: Iterable[str]) -> Self:
        """The data's own words, commonest first; then the encoder's, where they use the same letters."""
        counts = Counter(word.lower() for word in own if _is_spelt(word))
        used = Counter("".join(counts)).most_common(_MOST_IN_ALPHABET)
        letters = {*string.ascii_lowercase, *(letter for letter, _ in used)}
        others = (word.lower() for word in general if _is_spelt(word) and letters.issuperset(word.lower()))
        words = dict.fromkeys([*(word for word, _ in counts.most_common()), *others])
        return cls(list(words), "".join(sorted(letters)))

    def __bool__(self) -> bool:
        return bool(self._ranks)

    def corrected(self, word: str) -> str:
        return _cased_like(word, meant[0]) if (meant := self._candidates(word)) else word

    def readings(self, text: str) -> Iterator[str]:
        """The text with each correction of its first misspelt word."""
        for start, end in word_spans(text):
            if meant := self._candidates(text[start:end]):
                yield from (text[:start] + word + text[end:] for word in meant)
                return

    def to_text(self) -> str:
        return "\n".join([self._alphabet, *self._ranks])

    @classmethod
    def from_text(cls, content: str) -> Self:
        alphabet, *words = content.split("\n")
        return cls(words, alphabet)

    def _candidates(self, word: str) -> Sequence[str]:
        lower = word.lower()
        return self._remembered(lower) if self._ranks and lower not in self._ranks and _is_spelt(word) else ()

    def _one_slip_from(self, word: str) -> Sequence[str]:
        splits = [(word[:at], word[at:]) for at in range(len(word) + 1)]
        edits = [before + after[1] + after[0] + after[2:] for before, after in splits[:-2]]
        edits += [before + letter + after for before, after in splits for letter in self._alphabet]
        if len(word) >= _LEAST_TO_REPLACE:
            letters = ("", *self._alphabet)
            edits += [before + letter + after[1:] for before, after in splits[:-1] for letter in letters]
        return sorted(self._ranks.keys() & edits, key=self._ranks.__getitem__)


def _is_spelt(word: str) -> bool:
    """In an alphabet with capitals. In other scripts one sign is often a syllable, or a word."""
    return _LEAST_LETTERS <= len(word) <= _MOST_LETTERS and word.isalpha() and word.lower().islower()


def _cased_like(typed: str, word: str) -> str:
    return word.upper() if typed.isupper() else word.capitalize() if typed[0].isupper() else word
