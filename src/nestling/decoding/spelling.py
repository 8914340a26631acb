"""Spelling correction: the network reads a word that nobody knows as the known word one slip away."""

import string
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Self

from nestling.words import word_spans

_LEAST_LETTERS, _MOST_LETTERS = 3, 24
_LEAST_TO_REPLACE = 4  # letters; among shorter words, one letter is most of the difference
_LONG = 6  # letters; a shorter word that is rare but right is often one slip from a common one
_MOST_IN_ALPHABET = 64


class Speller:
    """The data's `own` words and the encoder's `general` ones are in lower case, with the likeliest first."""

    def __init__(self, alphabet: str = "", own: Sequence[str] = (), general: Sequence[str] = ()) -> None:
        self._alphabet, self._own, self._general = alphabet, own, general
        self._ranks = {word: rank for rank, word in enumerate([*own, *general])}
        self._remembered = lru_cache(maxsize=2**13)(self._likely)

    @classmethod
    def learn(cls, own: Iterable[str], general: Iterable[str]) -> Self:
        """Of the general words, only those in the data's alphabet."""
        counts = Counter(word.lower() for word in own if _is_spelt(word))
        used = Counter("".join(counts)).most_common(_MOST_IN_ALPHABET)
        letters = {*string.ascii_lowercase, *(letter for letter, _ in used)}
        spelt = dict.fromkeys(word.lower() for word in general if _is_spelt(word))
        others = [word for word in spelt if word not in counts and letters.issuperset(word)]
        return cls("".join(sorted(letters)), [word for word, _ in counts.most_common()], others)

    def __bool__(self) -> bool:
        return bool(self._ranks)

    def corrected(self, word: str) -> str:
        return _cased_like(word, meant[0]) if (meant := self._candidates(word)) else word

    def readings(self, text: str) -> list[str]:
        """The text with each correction of its first long misspelt word, likeliest first. Plurals stay."""
        for start, end in word_spans(text):
            word = text[start:end].lower()
            if (
                len(word) >= _LONG
                and (meant := self._candidates(word))
                and word.removesuffix("s") not in meant
            ):
                return [text[:start] + own + text[end:] for own in meant]
        return []

    def to_text(self) -> str:
        return "\n".join([self._alphabet, " ".join(self._own), " ".join(self._general)])

    @classmethod
    def from_text(cls, content: str) -> Self:
        alphabet, own, general = content.split("\n")
        return cls(alphabet, own.split(), general.split())

    def _candidates(self, word: str) -> Sequence[str]:
        is_unknown = self._ranks and word.lower() not in self._ranks and _is_spelt(word)
        return self._remembered(word) if is_unknown else ()

    def _likely(self, typed: str) -> Sequence[str]:
        """A short or capitalised word may be a name, so only a swap can make it a general word."""
        word = typed.lower()
        splits = [(word[:at], word[at:]) for at in range(len(word) + 1)]
        swaps = [before + after[1] + after[0] + after[2:] for before, after in splits[:-2]]
        gaps, is_long = splits.copy(), len(word) >= _LEAST_TO_REPLACE
        if is_long:
            gaps += [(before, after[1:]) for before, after in splits[:-1]]
        # Each gap with each letter in it. Joining and splitting leaves the loop over letters to C.
        filled = [before + f"{after} {before}".join(self._alphabet) + after for before, after in gaps]
        lost = [before + after for before, after in gaps[len(splits) :]]
        known = self._ranks.keys() & [*swaps, *lost, *" ".join(filled).split()]
        if not (len(word) >= _LONG and typed == word):
            known = {own for own in known if self._ranks[own] < len(self._own) or (is_long and own in swaps)}
        return sorted(known, key=self._ranks.__getitem__)


def _is_spelt(word: str) -> bool:
    """In an alphabet with capitals. In other scripts one sign is often a syllable, or a word."""
    return _LEAST_LETTERS <= len(word) <= _MOST_LETTERS and word.isalpha() and word.lower().islower()


def _cased_like(typed: str, word: str) -> str:
    return word.upper() if typed.isupper() else word.capitalize() if typed[0].isupper() else word
