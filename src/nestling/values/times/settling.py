"""The fields of a phrase that depend on the present or on a convention, turned into plain ones."""

from dataclasses import replace
from datetime import datetime

from nestling.values.conventions import Conventions
from nestling.values.durations import Length
from nestling.values.english.times import UNITS
from nestling.values.times.clocks import HOUR, Clock
from nestling.values.times.phrases import Phrase

_YEARS_AHEAD = 20  # a year of two digits is at most so far on


def settle(phrase: Phrase, now: datetime, conventions: Conventions) -> Phrase | None:
    """None if its fields clash."""
    if phrase.figures:
        if phrase.day or phrase.month:
            return None
        first, second, mark = phrase.figures
        prefers_day = mark == "." if conventions.day_first is None else conventions.day_first
        day, month = (first, second) if first > 12 or (prefers_day and second <= 12) else (second, first)
        phrase = replace(phrase, day=day, month=month, figures=None)
    if phrase.year is not None and phrase.year < 100:
        latest = now.year + (0 if conventions.past else _YEARS_AHEAD)
        phrase = replace(phrase, year=latest - (latest - phrase.year) % 100)
    if phrase.keeps:
        return _carried(phrase, now)
    if phrase.whole:
        return _without_whole(phrase)
    if phrase.which and (phrase.relative or phrase.year is not None or phrase.from_now):
        is_redundant = phrase.relative and phrase.which in ("this", "coming")  # "this Friday next week"
        return replace(phrase, which=None) if is_redundant else None
    length = phrase.from_now
    if not (length and length.is_whole_days):
        return phrase
    if phrase.relative not in (None, ("day", 0)) or phrase.is_now:  # but "a year ago today"
        return None
    if phrase.part_of_week and not length.months and length.days % 7 == 0:  # "Friday in two weeks"
        return replace(phrase, from_now=None, relative=("week", int(length.days // 7)))
    return replace(phrase, from_now=None, relative=("day", (length.after(now).date() - now.date()).days))


def _carried(phrase: Phrase, now: datetime) -> Phrase | None:
    """As in "this time tomorrow", "this day last year"."""
    unit, steps = phrase.relative or ("day", 0)
    if phrase.is_timed or phrase.whole or phrase.from_now or unit not in UNITS:
        return None
    clock = Clock(now.hour * HOUR + now.minute * 60 + now.second) if phrase.keeps == "time" else None
    phrase = replace(phrase, keeps=None, clock=clock)
    if phrase.part_of_week or phrase.day or phrase.holiday:
        return phrase if clock else None
    day = Length(*UNITS[unit]).times(steps).after(now).date()
    return replace(phrase, relative=("day", (day - now.date()).days))


def _without_whole(phrase: Phrase) -> Phrase | None:
    """A unit alone is the present one. Beside a date it adds nothing: "the 5th of the month"."""
    unit, others = phrase.whole or "", replace(phrase, whole=None)
    if phrase.from_now or (phrase.which and (phrase.relative or phrase.year is not None)):
        return None
    if unit == "month" and (phrase.day or phrase.nth or phrase.month):
        return others
    if unit == "year" and phrase.year is not None:
        return others
    if unit == "day" and (phrase.relative or phrase.part_of_week or phrase.day or phrase.holiday):
        return others
    if phrase.relative or phrase.which or (unit == "week" and (phrase.part_of_week or phrase.day)):
        return None
    return replace(others, relative=(unit, 0))
