"""Numbers, fractions and ordinals.

English number words are read here, not by text2num, as they mix with digits, fractions and times of day.
Here and in the other rules, a function reads from a position in the tokens. It gives what it read and the
position after that, or None.
"""

import re
from fractions import Fraction

from nestling.values.english import numbers as words
from nestling.values.english.numbers import DENOMINATORS, SCALES
from nestling.values.tokens import Spoken, Tokens, Vocabulary, is_tens

Exact = int | Fraction
Read = tuple[Exact, int] | None

_NUMBER_WORDS = Vocabulary(words.SPELLINGS, words.SIGNS, words.SHORT_SCALES, words.PLAIN_NUMBERS)
_GOES_ON = frozenset({*SCALES, *DENOMINATORS, "and", "point", "over", "/", "-"})
_SPACED_THOUSANDS = re.compile(r"(?<![\d.,/])[1-9]\d{0,2}(?:\s\d{3})+(?![\d,/])")


def number(text: str) -> int | float | None:
    if not (tokens := _NUMBER_WORDS.tokens(without_spaced_thousands(text))):
        return None
    sign, at = read_sign(tokens, after_lead_in(tokens))
    read = read_number(tokens, at)
    if not read or tokens[read[1]]:
        return None
    last = tokens[read[1] - 1]
    keeps_its_point = "." in last or ("point" in tokens and last.isdecimal())  # "5.0" is no integer
    return float(sign * read[0]) if keeps_its_point else plain(sign * read[0])


def ordinal(text: str) -> int | None:
    if not (tokens := _NUMBER_WORDS.tokens(text)):
        return None
    at = after_lead_in(tokens)
    read = read_ordinal(tokens, at + (tokens[at] == "the"))
    return read[0] if read and not tokens[read[1]] else None


def plain(value: Exact) -> int | float:
    return int(value) if value.denominator == 1 else float(value)


def without_spaced_thousands(text: str) -> str:
    return _SPACED_THOUSANDS.sub(lambda digits: "".join(digits[0].split()), text)


def after_lead_in(tokens: Tokens) -> int:
    return int(tokens[0] in words.LEAD_INS)


def read_sign(tokens: Tokens, at: int) -> tuple[int, int]:
    return (-1 if tokens[at] == "-" else 1), at + (tokens[at] in ("-", "+"))


def read_number(tokens: Tokens, at: int, *, fractions: bool = True) -> Read:
    """Terms and the scales that multiply them, in digits or words: "4 thousand 3 hundred and 21"."""
    if tokens[at].isdecimal() and tokens[at + 1] not in _GOES_ON and not tokens[at + 1].isdecimal():
        return int(tokens[at]), at + 1  # by far the commonest
    if read := _read_term(tokens, at, fractions):
        value, at = read
        if value < 1 and tokens[(scale_at := _after_of_a(tokens, at))] in SCALES:
            at = scale_at
    elif tokens[(at := at + (tokens[at] == "a"))] in SCALES and tokens[at + 1] != "*":
        value = 1
    else:
        return None
    groups: list[tuple[Exact, int]] = [(value, 1)]  # each with its scale, which falls from left to right
    while scale := SCALES.get(tokens[at]):
        at += 1 + (tokens[at + 1] == "*")
        value = 0
        while groups and groups[-1][1] < scale:
            value += groups.pop()[0]
        if not value or (groups and value * scale >= groups[-1][1]):
            return None
        groups.append((value * scale, scale))
        start = at + (tokens[at] == "and" or (tokens[at] == "," and fractions and scale >= 1000))
        share = _read_fraction(tokens, start) if fractions and start > at and scale != 100 else None
        if share and tokens[share[1]] not in SCALES:  # "a million and a half"
            groups.append((share[0] * scale, 1))
            at = share[1]
            break
        if (read := _read_term(tokens, start, fractions)) and 0 < read[0] < scale:
            groups.append((read[0], 1))
            at = read[1]
    return sum(value for value, _ in groups), at


def read_count(tokens: Tokens, at: int) -> Read:
    """How many there are of the unit that follows: also "a", "half a" and "a quarter of an"."""
    read = read_number(tokens, at)
    if read is None:
        return (read_number(tokens, at + 1) or (1, at + 1)) if tokens[at] == "a" else None
    return (read[0], _after_of_a(tokens, read[1])) if read[0] < 1 else read


def read_and_a_half(tokens: Tokens, at: int) -> tuple[Exact, int]:
    """The fraction that may follow a unit, or 0."""
    read = _read_fraction(tokens, at + 1) if tokens[at] == "and" else None
    return read if read and read[0] < 1 else (0, at)


def read_ordinal(tokens: Tokens, at: int) -> tuple[int, int] | None:
    if tokens[at] == "second":
        return 2, at + 1
    read = read_number(tokens, at, fractions=False)
    if not read or not isinstance(read[0], int):
        return None
    value, end = read[0], read[1]
    if tokens[end] == "th":
        return value, end + 1
    if tokens[end - 1] in SCALES:
        end += tokens[end] == "and"
    elif not is_tens(tokens[end - 1]):
        return None
    return (value + 2, end + 1) if tokens[end] == "second" else None


def _after_of_a(tokens: Tokens, at: int) -> int:
    at += tokens[at] == "of"
    return at + (tokens[at] == "a")


def _read_term(tokens: Tokens, at: int, fractions: bool) -> Read:
    if fractions and (read := _read_fraction(tokens, at)):
        return read
    if tokens[(couple_at := at + (tokens[at] == "a"))] == "couple":
        return 2, couple_at + 1
    if not (read := _read_decimal(tokens, at)):
        return None
    whole, at = read
    if fractions and isinstance(whole, int):
        is_written = tokens[at + 1 + (tokens[at] == "-")] == "/"  # "1 4/5" and "1-4/5" need no "and"
        if tokens[at] == "and" or is_written:
            share = _read_fraction(tokens, at + (tokens[at] in ("and", "-")))
            if share and share[0] < 1:
                return whole + share[0], share[1]
    return read


def _read_decimal(tokens: Tokens, at: int) -> Read:
    token = tokens[at]
    if "." in token:
        whole, _, decimals = token.partition(".")
        return None if "." in decimals else (Fraction(int(whole + decimals), 10 ** len(decimals)), at + 1)
    whole = token if token.isdecimal() else ""
    end = at + bool(whole or token == "oh")
    if tokens[end] != "point":
        return (int(whole), end) if whole else None
    decimals, end = "", end + 1
    while tokens[end].isdecimal() or tokens[end] == "oh":
        decimals += tokens[end].replace("oh", "0")
        end += 1
    return (Fraction(int(whole + decimals), 10 ** len(decimals)), end) if decimals else None


def _read_fraction(tokens: Tokens, at: int) -> Read:
    top, bottom = tokens[at], tokens[at + 1]
    if top in ("half", "quarter"):
        return Fraction(1, DENOMINATORS[top]), at + 1
    if not (top == "a" or top.isdecimal()):
        return None
    count = 1 if top == "a" else int(top)
    if bottom in DENOMINATORS and (count < DENOMINATORS[bottom] or bottom.endswith("s")):
        return Fraction(count, DENOMINATORS[bottom]), at + 2
    if bottom in ("/", "over") and tokens[at + 2].isdecimal() and int(tokens[at + 2]):
        return Fraction(count, int(tokens[at + 2])), at + 3 + (tokens[at + 3] in ("th", "ths"))
    is_named = type(bottom) is Spoken or bottom in SCALES
    if is_named and (tokens[at + 2] == "ths" or (tokens[at + 2] == "th" and count == 1)):
        parts = SCALES.get(bottom) or int(bottom)
        return (Fraction(count, parts), at + 3) if parts > 2 else None
    return None
