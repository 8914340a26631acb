"""A text as the symbols that the rules read. A word that no table lists ends the reading at once."""

import re
import unicodedata
from collections.abc import Mapping, Set

from nestling.values.english.numbers import CARDINALS, ORDINALS

Tokens = list[str]
END = ("",) * 6  # follows the last token, so that a rule may look ahead without counting

_MOST_TOKENS = 40
_PIECE = re.compile(r"[^\W\d_²³]+|\d+(?:/\d+/\d+|-\d+-\d+|(?:[.,]\d+)*)|(?<![^\W_])\.\d+|\S")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:(?:,\d{3})+|(?:,\d\d)+,\d{3})(?:\.\d+)?")
_BEFORE_A_YEAR = re.compile(r"\d\d?,\d{4}")
_PLAIN = str.maketrans(
    {
        **dict.fromkeys("‐‑‒–—−", "-"),
        **dict.fromkeys("’‘ʼ′´", "'"),
        **dict.fromkeys("”″", '"'),
        **{"⁄": "/", "μ": "µ"},
        **{each: " " + unicodedata.normalize("NFKC", each).replace("⁄", "/") for each in "¼½¾⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"},
    }
)


class Spoken(str):
    """The digits of a number below a hundred that was written in words."""


_NUMBER_WORDS: dict[str, tuple[str, ...]] = {
    **{word: (Spoken(value),) for word, value in CARDINALS.items()},
    **{word: (Spoken(value), "th") for word, value in ORDINALS.items()},
    **{f"{word}s": (Spoken(value), "ths") for word, value in ORDINALS.items()},
    **{f"{word}ish": (Spoken(value),) for word, value in CARDINALS.items()},
}


def is_tens(token: str) -> bool:
    return type(token) is Spoken and len(token) == 2 and token[0] > "1" and token[1] == "0"


class Vocabulary:
    """The words of one kind of value, from tables of spellings. A later table wins over an earlier one."""

    def __init__(
        self, *tables: Mapping[str, str], range_ends: Set[str] = frozenset(), prefixes: Set[str] = frozenset()
    ) -> None:
        self._words = dict(_NUMBER_WORDS)
        self._phrases: dict[str, list[tuple[list[str], tuple[str, ...]]]] = {}  # by first word, longest first
        for table in tables:
            for symbols, spellings in table.items():
                for spelling in spellings.split(", "):
                    first, *rest = _PIECE.findall(spelling)
                    if rest:
                        self._phrases.setdefault(first, []).append((rest, tuple(symbols.split())))
                    else:
                        self._words[first] = tuple(symbols.split())
        for phrases in self._phrases.values():
            phrases.sort(key=lambda phrase: -len(phrase[0]))
        self._range_ends = {word for word, symbols in self._words.items() if range_ends & set(symbols[:1])}
        self._prefixes = prefixes

    def tokens(self, text: str) -> Tokens | None:
        if not text.isascii():
            text = re.sub(r"\d", lambda digit: str(int(digit[0])), text.translate(_PLAIN))
        pieces = _PIECE.findall(text.lower())
        if "-" in pieces:
            pieces = [piece for at, piece in enumerate(pieces) if piece != "-" or self._is_dash(pieces, at)]
        tokens: Tokens = []
        at = 0
        while at < len(pieces):
            piece = pieces[at]
            at += 1
            symbols = self._words.get(piece)
            for rest, meaning in self._phrases.get(piece, ()):
                if pieces[at : at + len(rest)] == rest:
                    symbols, at = meaning, at + len(rest)
                    break
            if symbols is None and (symbols := _digits(piece)) is None:
                return None
            if tokens and symbols and type(symbols[0]) is Spoken and _ends_number(tokens[-1], symbols):
                tens = tokens.pop()
                symbols = (Spoken(("0" if tens == "oh" else tens[0]) + symbols[0]), *symbols[1:])
            tokens += symbols
        return [*tokens, *END] if 0 < len(tokens) <= _MOST_TOKENS else None

    def _is_dash(self, pieces: list[str], at: int) -> bool:
        """As against a hyphen, which only joins words."""
        if at in (0, len(pieces) - 1) or not pieces[at + 1].isalpha():
            return True
        return pieces[at + 1] in self._range_ends and pieces[at - 1] not in self._prefixes


def _digits(piece: str) -> tuple[str, ...] | None:
    if not piece[-1].isdecimal():
        return None
    if "," not in piece:
        return (piece,)
    if _GROUPED.fullmatch(piece):
        return (piece.replace(",", ""),)
    return piece.partition(",") if _BEFORE_A_YEAR.fullmatch(piece) else None


def _ends_number(before: str, symbols: tuple[str, ...]) -> bool:
    """As in "twenty one", "twenty first" and "oh five", but not "twenty thirds"."""
    follows_zero = before == "oh" or (before == "0" and type(before) is Spoken)
    is_digit = len(symbols[0]) == 1 and symbols[0] != "0" and symbols[-1] != "ths"
    return is_digit and (is_tens(before) or follows_zero)
