"""Where words meet the encoder's subwords."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

from tokenizers import Tokenizer

from nestling.decoding.steps import SUBWORD_IDS, Arrays, Words, integers

# The encoder sees this much of one word, so that a pasted key or hash cannot fill its input.
_WORD_CHARACTERS = 100
MAX_WORD_SUBWORDS = 16
_BARE_SPACES = ("▁", "Ġ")


@dataclass(frozen=True)
class SpecialTokens:
    """What an encoder wants around a text, and how many subwords fit between."""

    opening: int
    closing: int
    unknown: int
    mask: int  # stands for a word that training masks
    capacity: int

    def around(self, words: Words) -> Arrays:
        """The encoder's input, and where each word's first and last subword stand in it."""
        edges = integers(list(accumulate(map(len, words), initial=1)))
        subwords = [self.opening, *(subword for word in words for subword in word), self.closing]
        return {SUBWORD_IDS: integers(subwords), "first": edges[:-1], "last": edges[1:] - 1}


class SubwordTokenizer:
    """Tokenises each word on its own: it owns at least one subword, and typed text is no control token."""

    def __init__(self, tokenizer_json: str, special_tokens: SpecialTokens) -> None:
        self.special_tokens = special_tokens
        self.tokenizer_json = tokenizer_json
        self._tokenizer = Tokenizer.from_str(tokenizer_json)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True
        self._bare_spaces = {self._tokenizer.token_to_id(space) for space in _BARE_SPACES}
        self._remembered_cut = lru_cache(maxsize=2**15)(self._cut)

    def encode(self, word: str) -> tuple[int, ...]:
        return self._remembered_cut(word[:_WORD_CHARACTERS])

    def whole_words(self, most: int | None = None) -> list[str]:
        """The words that are one subword, in the vocabulary's order, among the first `most` subwords."""
        ids = range(self._tokenizer.get_vocab_size())[:most]
        words = (word.strip() for word in self._tokenizer.decode_batch([[own] for own in ids]))
        return [
            word
            for own, word in enumerate(words)
            if word.isalpha() and word[2:] and self._cut(word) == (own,)
        ]

    def _cut(self, word: str) -> tuple[int, ...]:
        # Every word gets a space, whatever the text had: tokenised and raw text then read the same.
        cut = self._tokenizer.encode(" " + word, add_special_tokens=False)
        subwords = [subword for subword in cut.ids if subword not in self._bare_spaces]
        return tuple(subwords[:MAX_WORD_SUBWORDS]) or (self.special_tokens.unknown,)
