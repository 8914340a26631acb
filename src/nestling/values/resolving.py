"""The built-in types, each from a text to its value."""

from collections.abc import Callable
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfoNotFoundError

from nestling.errors import OptionError, nearest
from nestling.values import durations, measures, numbers, other_languages
from nestling.values.conventions import Conventions, is_english
from nestling.values.reference import reference_time
from nestling.values.times.reading import day_or_moment, period

_LONGEST = 200  # characters
_TIMELESS: dict[str, Callable[[str], Any]] = {
    "number": numbers.number,
    "ordinal": numbers.ordinal,
    "duration": durations.duration,
    "money": measures.money,
    "unit": measures.unit,
}
_TIMED: dict[str, Callable[[str, datetime, Conventions], Any]] = {
    "datetime": day_or_moment,
    "period": period,
}
_USUAL = Conventions()


def resolve(text: str, type: str, *, now: datetime | None = None, zone: str | None = None) -> Any:
    """The value that a slot of this type would get for this English text, or None.

    >>> resolve("a quarter of an hour", "duration")
    900
    >>> resolve("half past six tomorrow evening", "datetime", now=datetime(2026, 3, 26), zone="Europe/Oslo")
    '2026-03-27T18:30:00+01:00'
    """
    if type not in _TIMELESS and type not in _TIMED:
        types = [*_TIMELESS, *_TIMED]
        raise OptionError(
            f"there is no type {type!r}; did you mean {nearest(str(type), types)!r}? "
            f"The types are {', '.join(types)}"
        )
    needs_time = type in _TIMED or zone is not None
    return value_of(type, text, reference_time(now, zone) if needs_time else datetime.min)


def value_of(type_name: str, text: str, now: datetime, conventions: Conventions = _USUAL) -> Any:
    """As `resolve`, with nothing checked. For `datetime` and `period`, `now` must have a zone."""
    if len(text) > _LONGEST:
        return None
    if not is_english(conventions.language):
        return other_languages.number(text, conventions.language) if type_name == "number" else None
    try:
        if type_name in _TIMELESS:
            return _TIMELESS[type_name](text)
        return _TIMED[type_name](text, now, conventions)
    except (OverflowError, ValueError, ZoneInfoNotFoundError):  # beyond the calendar, or the machine's zones
        return None
