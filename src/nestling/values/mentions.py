"""Finding the mentions of LUIS's prebuilt entities in a text that does not mark them."""

import re
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from nestling.values.conventions import Conventions, is_english
from nestling.values.english.measures import TEMPERATURE_SCALES
from nestling.values.resolving import value_of

_LONGEST = 10  # words
_NOW = datetime(2024, 1, 10, 12, tzinfo=UTC)  # any moment will do, if it is the same one at every reading
_TEMPERATURES = {"degree", *TEMPERATURE_SCALES}
# The grammar takes these for dates, since it expects a slot's text. In a sentence they mostly are not.
_SELDOM_DATES = re.compile(
    "may|march|sat|sun|wed|mar|am|day|second|min|sec|spring|breakfast|lunch|dinner|supper"
)
_NO_FILLER = {"a", "an", "this", "next", "last", "coming"}  # though the value may be the same without
_BEFORE_A_COUNT = {"a", "an", "the", "my", "our", "your", "for", "on", "up", "to", "s", "'", "’"}
_JOINT = re.compile(r"\w\w|\d[:/]\d|\b[ap]\.m", re.IGNORECASE)  # no edge lies inside AB123, 7:30 or p.m.

_Values = Callable[[str], Any]  # of one text, by the type's name


def _unit(value: _Values) -> str | None:
    return found["unit"] if (found := value("unit")) else None


# What each prebuilt entity makes of a text; None where the text is no mention of it.
PREBUILT: dict[str, Callable[[_Values], Any]] = {
    "luis/number": lambda value: value("number"),
    "luis/ordinal": lambda value: value("ordinal"),
    "luis/ordinalV2": lambda value: value("ordinal"),
    "luis/datetimeV2": lambda value: value("period") or value("datetime") or value("duration"),
    "luis/money": lambda value: value("money") if value("number") is None else None,
    "luis/percentage": lambda value: value("unit") if _unit(value) == "percent" else None,
    "luis/temperature": lambda value: value("unit") if _unit(value) in _TEMPERATURES else None,
    "luis/dimension": lambda value: None if _unit(value) in ("percent", *_TEMPERATURES) else value("unit"),
}


@lru_cache(maxsize=50_000)
def _value(prebuilt: str, text: str, language: str) -> Any:
    return PREBUILT[prebuilt](lambda name: value_of(name, text, _NOW, Conventions(language)))


def can_find(prebuilt: str, language: str) -> bool:
    return prebuilt in PREBUILT if is_english(language) else prebuilt == "luis/number"


def mentions(
    prebuilt: str, text: str, words: Sequence[tuple[int, int]], language: str
) -> list[tuple[int, int]]:
    """The first word and end word of each mention, without its filler. Of two that overlap, the longer."""

    def said(first: int, end: int) -> str:
        return text[words[first][0] : words[end - 1][1]].lower()

    def value(first: int, end: int, kind: str = prebuilt) -> Any:
        return _value(kind, said(first, end), language) if first < end else None

    def is_filler(at: int) -> bool:
        word = said(at, at + 1)
        has_value = any(value(at, at + 1, kind) is not None for kind in (prebuilt, "luis/number"))
        is_abbreviated = word.isalpha() and text.endswith(".", 0, words[at][0])  # the m of p.m.
        return not (has_value or is_abbreviated or word in _NO_FILLER)

    def trimmed(first: int, end: int) -> tuple[int, int]:
        whole = value(first, end)
        while value(first + 1, end) == whole and is_filler(first):
            first += 1
        while value(first, end - 1) == whole and is_filler(end - 1):
            end -= 1
        return first, end

    def is_mention(first: int, end: int) -> bool:
        if {words[first][0], words[end - 1][1]} & joints or said(first, end).startswith("- "):
            return False
        if prebuilt == "luis/number":
            return True
        count = next((at for at in range(first, end) if said(at, at + 1) not in _BEFORE_A_COUNT), end)
        if value(count, end, "luis/number") is not None:  # "my two" is neither a time nor a sum
            return prebuilt == "luis/datetimeV2" and count > 0 and said(count - 1, count) == "at"
        if prebuilt != "luis/datetimeV2":
            return said(end - 1, end) != "in"  # "5 in the box"
        return not _SELDOM_DATES.fullmatch(said(first, end)) and value(first, end, "luis/ordinal") is None

    joints = {
        at + step
        for at in range(len(text))
        if (met := _JOINT.match(text, at))
        for step in range(1, len(met[0]))
    }
    found = {
        trimmed(first, end)
        for first in range(len(words))
        for end in range(first + 1, min(len(words), first + _LONGEST) + 1)
        if value(first, end) is not None
    }
    kept: list[tuple[int, int]] = []
    for first, end in sorted(found, key=lambda place: (place[0] - place[1], place)):
        if is_mention(first, end) and all(end <= other[0] or other[1] <= first for other in kept):
            kept.append((first, end))
    return _joined(sorted(kept)) if prebuilt == "luis/datetimeV2" else sorted(kept)


def _joined(places: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Neighbours as one. "Friday 7 June" has no value, and so is found in parts, in most years."""
    joined: list[tuple[int, int]] = []
    for first, end in places:
        joined.append((joined.pop()[0] if joined and joined[-1][1] == first else first, end))
    return joined
