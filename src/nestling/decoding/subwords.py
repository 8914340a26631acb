"""Where words meet the encoder's subwords."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, cast

from tokenizers import Tokenizer
from tokenizers.models import WordPiece
from tokenizers.normalizers import BertNormalizer
from tokenizers.pre_tokenizers import BertPreTokenizer

from nestling.decoding.steps import SUBWORD_IDS, Arrays, Subwords, Words, integers

# The encoder sees this much of one word, so that a pasted key or hash cannot fill its input.
WORD_CHARACTERS = 100
MAX_WORD_SUBWORDS = 16
_BARE_SPACES = ("▁", "Ġ")
SECOND = "second_"  # before the name of each input that an ensemble's second network reads


class PairedSubwords(tuple[int, ...]):
    """A word of an ensemble: the first encoder's subwords, which carry the second's through augmentation."""

    second: Subwords


def _paired(first: Subwords, second: Subwords) -> PairedSubwords:
    word = PairedSubwords(first)
    word.second = second
    return word


def _of_second(words: Words) -> Words:
    return [cast(PairedSubwords, word).second for word in words]


@lru_cache(maxsize=1024)  # most words are one subword, so most texts are cut alike
def _word_edges(*lasts: int) -> Arrays:
    edges = integers([[last + 1 for last in (0, *lasts)[:-1]], lasts])
    edges.flags.writeable = False
    return {"first": edges[0], "last": edges[1]}


@dataclass(frozen=True)
class SpecialTokens:
    """What an encoder wants around a text, and how many subwords fit between."""

    opening: int
    closing: int
    unknown: int
    mask: int  # stands for a word that training masks
    capacity: int
    second: SpecialTokens | None = None  # of an ensemble

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> SpecialTokens:
        return replace(cls(**stored), second=cls(**stored["second"]) if stored.get("second") else None)

    def around(self, words: Words) -> Arrays:
        """The encoder's input, and where each word's first and last subword stand in it."""
        subwords, lasts = [self.opening], []
        for word in words:
            subwords += word
            lasts.append(len(subwords) - 1)
        subwords.append(self.closing)
        inputs = {SUBWORD_IDS: integers(subwords), **_word_edges(*lasts)}
        if self.second is None:
            return inputs
        second = self.second.around(_of_second(words))
        of_words = zip(words, second["first"].tolist(), second["last"].tolist(), strict=True)
        places = [min(first + at, last) for word, first, last in of_words for at in range(len(word))]
        second["places"] = integers([0, *places, len(second[SUBWORD_IDS]) - 1])  # of the first's subwords
        return inputs | {SECOND + name: array for name, array in second.items()}


class SubwordTokenizer:
    """Tokenises each word on its own: it owns at least one subword, and typed text is no control token."""

    def __init__(
        self, tokenizer_json: str, special_tokens: SpecialTokens, second: SubwordTokenizer | None = None
    ) -> None:
        self.second = second
        of_second = second.special_tokens if second else None
        self.special_tokens: SpecialTokens = replace(special_tokens, second=of_second)
        self.capacity = special_tokens.capacity
        self.masked_word: Subwords = (special_tokens.mask,)
        if second is not None:
            self.capacity = min(self.capacity, second.capacity)
            self.masked_word = _paired(self.masked_word, second.masked_word)
        self.tokenizer_json = tokenizer_json
        self._tokenizer = Tokenizer.from_str(tokenizer_json)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True
        self._bare_spaces = {self._tokenizer.token_to_id(space) for space in _BARE_SPACES}
        normaliser = self._tokenizer.normalizer
        self._lowers_only = (  # what an uncased BERT does to a word of ASCII letters that it knows
            isinstance(self._tokenizer.model, WordPiece)
            and isinstance(self._tokenizer.pre_tokenizer, BertPreTokenizer)
            and isinstance(normaliser, BertNormalizer)
            and normaliser.lowercase
        )
        self._remembered_cut = lru_cache(maxsize=2**15)(self.cut)

    def with_second(self, second: SubwordTokenizer | None) -> SubwordTokenizer:
        if second is self.second:
            return self
        return SubwordTokenizer(self.tokenizer_json, self.special_tokens, second)

    def has_subwords_of(self, other: SubwordTokenizer) -> bool:
        return self._tokenizer.get_vocab() == other._tokenizer.get_vocab()

    def encode(self, word: str) -> tuple[int, ...]:
        return self._remembered_cut(word[:WORD_CHARACTERS])

    def lengths(self, words: Words) -> Iterator[int]:
        """The room that each word needs, in whichever encoder cuts it finer."""
        own = map(len, words)
        return own if self.second is None else map(max, own, map(len, _of_second(words)))

    def whole_words(self, most: int | None = None) -> list[str]:
        """The words that are one subword, in the vocabulary's order, among the first `most` subwords."""
        ids = range(self._tokenizer.get_vocab_size())[:most]
        words = (word.strip() for word in self._tokenizer.decode_batch([[own] for own in ids]))
        return [
            word for own, word in enumerate(words) if word.isalpha() and word[2:] and self.cut(word) == (own,)
        ]

    def cut(self, word: str) -> tuple[int, ...]:
        is_plain = self._lowers_only and self.second is None and word.isascii() and word.isalnum()
        if is_plain and (whole := self._tokenizer.token_to_id(word.lower())) is not None:
            return (whole,)  # as below, but far sooner
        # Every word gets a space, whatever the text had: tokenised and raw text then read the same.
        cut = self._tokenizer.encode(" " + word, add_special_tokens=False)
        subwords = [subword for subword in cut.ids if subword not in self._bare_spaces]
        own = tuple(subwords[:MAX_WORD_SUBWORDS]) or (self.special_tokens.unknown,)
        return own if self.second is None else _paired(own, self.second.encode(word))
