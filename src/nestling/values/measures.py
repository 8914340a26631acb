"""Sums of money, and amounts of a unit."""

import re
from fractions import Fraction
from typing import Any

from nestling.values.english import measures as words
from nestling.values.english import numbers as number_words
from nestling.values.english.measures import CENTS, CURRENCIES, SHARED_NAMES
from nestling.values.numbers import (
    Exact,
    after_lead_in,
    plain,
    read_and_a_half,
    read_count,
    read_number,
    read_sign,
    without_spaced_thousands,
)
from nestling.values.tokens import Tokens, Vocabulary

_DOTTED_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d\d0")  # "€1.200" is no way to write 1.20
_MONEY_WORDS = Vocabulary(
    number_words.SPELLINGS,
    number_words.SIGNS,
    number_words.SHORT_SCALES,
    CURRENCIES,
    {code: code.lower() for code in CURRENCIES.keys() - words.CODES_THAT_ARE_WORDS},
    {name: spellings for name, (spellings, *_) in (SHARED_NAMES | CENTS).items()},
    words.NOTES,
)


def _symbol(unit: str) -> str:
    return unit.replace(" ", "_")


def _with_plurals(spellings: str) -> str:
    return ", ".join([spellings, *(f"{each}s" for each in spellings.split(", ") if each[1:][-1:].isalpha())])


_UNIT_WORDS = Vocabulary(
    number_words.SPELLINGS,
    number_words.SIGNS,
    {_symbol(unit): _with_plurals(spellings) for unit, spellings in words.UNITS.items()},
    {_symbol(unit): spellings for unit, spellings in words.MORE_SPELLINGS.items()},
)
_UNITS = {_symbol(unit): unit for unit in (*words.UNITS, *words.WHOLE_NAMES)}


def money(text: str) -> dict[str, Any] | None:
    if not (tokens := _MONEY_WORDS.tokens(without_spaced_thousands(text))):
        return None
    names: list[str] = []
    sign, at = read_sign(tokens, after_lead_in(tokens))
    at = _read_currency(tokens, at, names)
    if sign > 0:
        sign, at = read_sign(tokens, at)
    if not (read := read_count(tokens, at)) or _DOTTED_THOUSANDS.fullmatch(tokens[read[1] - 1]):
        return None
    amount, at = read[0], _read_currency(tokens, read[1], names)
    if tokens[at] in CENTS:
        if (
            names and amount.denominator > 1
        ):  # "$0.99 cents" is meant as 99 cents, and says a hundredth of that
            return None
        amount, at = Fraction(amount, 100), at + 1
    elif not names and tokens[at - 1] == "a":
        return None
    elif names and tokens[at] and amount.denominator == 1:
        if words.WITHOUT_CENTS.intersection(names) or not (change := _read_change(tokens, at)):
            return None
        amount, at = amount + change[0], change[1]
    if implied := CENTS.get(tokens[at - 1], ("", None))[1]:
        names.append(implied)
    currencies = _currencies(names)
    if tokens[at] or len(currencies) != 1:
        return None
    return {"amount": plain(sign * amount), "currency": currencies.pop()}


def _read_currency(tokens: Tokens, at: int, names: list[str]) -> int:
    while tokens[at] in CURRENCIES or tokens[at] in SHARED_NAMES:
        names.append(tokens[at])
        at += 1
    return at


def _read_change(tokens: Tokens, at: int) -> tuple[Exact, int] | None:
    """What follows the whole dollars: "and a half", "and 45 cents", "fifty"."""
    share, end = read_and_a_half(tokens, at)
    if share:
        return share, end
    read = read_number(tokens, at + (tokens[at] in ("and", ",")))
    if not read or read[0] >= 100:
        return None
    return Fraction(read[0], 100), read[1] + (tokens[read[1]] in CENTS)


def _currencies(names: list[str]) -> set[str | None]:
    """Just one, if the names agree. It is None where they leave the currency open."""
    shared = [SHARED_NAMES[name] for name in names if name in SHARED_NAMES]
    if codes := {name for name in names if name in CURRENCIES}:
        return {*codes} if all(code in own for code in codes for *_, own in shared) else set()
    return {usual for _, usual, _ in shared} or {None}


def unit(text: str) -> dict[str, Any] | None:
    if not (tokens := _UNIT_WORDS.tokens(text)):
        return None
    sign, at = read_sign(tokens, after_lead_in(tokens))
    if not (read := read_count(tokens, at)) or not (named := _read_unit(tokens, read[1])):
        return None
    amount, (name, at) = read[0], named
    share, at = read_and_a_half(tokens, at)
    if not share and name in words.SUBUNITS and tokens[at]:
        share, at = _read_subunit(tokens, at, name)
    if tokens[at] == "below" and sign > 0 and name in ("degree", *words.TEMPERATURE_SCALES):
        sign, at = -1, at + 1
    return None if tokens[at] else {"amount": plain(sign * (amount + share)), "unit": name}


def _read_unit(tokens: Tokens, at: int) -> tuple[str, int] | None:
    first, second = _UNITS.get(tokens[at]), _UNITS.get(tokens[at + 1])
    if tokens[at] in ("square", "cubic") and second in words.LENGTHS:
        return f"{tokens[at]} {second}", at + 2
    if first == "degree" and second in words.TEMPERATURE_SCALES:
        return tokens[at + 1], at + 2
    if first in words.LENGTHS:
        if power := {"squared": "square", "cubed": "cubic"}.get(tokens[at + 1]):
            return f"{power} {first}", at + 2
        if tokens[at + 1] in ("per", "a", "/") and tokens[at + 2] in ("hour", "second"):
            return f"{first} per {tokens[at + 2]}", at + 3
    return (first, at + 1) if first else None


def _read_subunit(tokens: Tokens, at: int, name: str) -> tuple[Exact, int]:
    subunit, size = words.SUBUNITS[name]
    read = read_number(tokens, at + (tokens[at] in ("and", ",")))
    if read and read[0] * size < 1:
        if tokens[read[1]] == subunit:
            return read[0] * size, read[1] + 1
        if name in words.SUBUNIT_GOES_UNSAID:
            return read[0] * size, read[1]
    return 0, at
