"""How text is cut into words, the same way in training and in use."""

import re
from collections.abc import Iterator
from functools import cache
from operator import methodcaller
from typing import Any

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー]"
_LETTER = rf"[\p{{L}}--{_UNSPACED}]"
_VISIBLE = r"[^\s\p{Z}\p{Cc}\p{Cf}\p{Cs}]"
_JOINER = r"[\u00ad\u200c\u200d]"  # soft hyphen and the two zero-width joiners, which sit inside words
_EMOJI_TAIL = r"[\p{M}\p{Emoji_Modifier}\U000e0020-\U000e007f]|\u200d\p{Extended_Pictographic}"
_MANY = "{0,1000}"  # each turn of a group takes memory, and millions take it all

_WORD = (
    rf"{_LETTER}[{_LETTER}\p{{M}}]*(?:{_JOINER}[{_LETTER}\p{{M}}]+){_MANY}"
    r"|\p{Nd}[\p{Nd}\p{M}]*"
    r"|\p{Regional_Indicator}{2}"
    rf"|{_VISIBLE}(?:{_EMOJI_TAIL}){_MANY}"
)
_ASCII_WORD = re.compile("[A-Za-z]+|[0-9]+|[!-~]")  # the same words, three times as fast
_SPAN = methodcaller("span")


def word_spans(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each word: a run of letters, a run of digits, or any other visible character.

    >>> list(word_spans("at 10am?"))
    [(0, 2), (3, 5), (5, 7), (7, 8)]
    """
    return map(_SPAN, (_ASCII_WORD if text.isascii() else _compiled(_WORD)).finditer(text))


def words_of(text: str) -> list[str]:
    return [text[start:end] for start, end in word_spans(text)]


def has_words(text: str) -> bool:
    return text[:1].isalnum() or next(word_spans(text), None) is not None


@cache
def _compiled(pattern: str) -> Any:
    import regex  # a twentieth of a short command's time, which ASCII text does without

    return regex.compile(pattern, regex.VERSION1)
