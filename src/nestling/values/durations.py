"""Lengths of time."""

from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from nestling.values.english import numbers as number_words
from nestling.values.english.times import DURATION_SPELLINGS, ONLY_IN_DURATIONS, UNITS
from nestling.values.numbers import Exact, after_lead_in, plain, read_and_a_half, read_count
from nestling.values.tokens import Tokens, Vocabulary

DURATION_TABLES = (number_words.SPELLINGS, {unit: unit for unit in UNITS}, DURATION_SPELLINGS)
_DURATION_WORDS = Vocabulary(*DURATION_TABLES, ONLY_IN_DURATIONS)
_DAY = 86_400


class Length(NamedTuple):
    """Months and days are counted on the calendar, and seconds on a stopwatch."""

    months: Exact = 0
    days: Exact = 0
    seconds: Exact = 0
    is_in_days: bool = False  # no hours, minutes or seconds were named

    def times(self, factor: int) -> "Length":
        return Length(self.months * factor, self.days * factor, self.seconds * factor, self.is_in_days)

    @property
    def is_whole_days(self) -> bool:
        return self.is_in_days and self.days.denominator == 1

    def after(self, moment: datetime) -> datetime:
        if self.months:
            moment += relativedelta(months=int(self.months))
        if self.days:
            moment += timedelta(float(self.days))
        if self.seconds:
            moment = (moment.astimezone(UTC) + timedelta(0, float(self.seconds))).astimezone(moment.tzinfo)
        return moment


def days(count: int) -> Length:
    return Length(days=count, is_in_days=True)


def duration(text: str) -> int | float | None:
    """Seconds. A month or a year has no fixed number of them."""
    if not (tokens := _DURATION_WORDS.tokens(text)):
        return None
    at = after_lead_in(tokens)
    at += tokens[at] == "the" and tokens[at + 1] not in UNITS
    read = _read_stopwatch(tokens, at) or read_length(tokens, at)
    if not read or read[0].months or tokens[read[1] + (tokens[read[1]] == "beforehand")]:
        return None
    return plain(read[0].days * _DAY + read[0].seconds)


def read_length(tokens: Tokens, at: int) -> tuple[Length, int] | None:
    """Counted units: "2 days, 3 hours and a half". A lone "hour" is one."""
    if UNITS.keys().isdisjoint(tokens):
        return None
    total: list[Exact] = [0, 0, 0]
    sizes: list[tuple[int, int, Exact]] = []
    is_lone = tokens[at] in UNITS and tokens[at] != "second" and not tokens[at].endswith("s")
    read, end = (1, at) if is_lone else read_count(tokens, at), at
    while read:
        count, at = read
        size = UNITS.get(tokens[at])
        if size is None:
            if sizes and sizes[-1][2] in (60, 3600) and tokens[at - 1].isdecimal() and count < 60:
                total[2] += count * (sizes[-1][2] // 60)  # "1 hour 30"
                end = at
            break
        sizes.append(size)
        share, end = read_and_a_half(tokens, at + 1)
        if tokens[end] in UNITS or tokens[end] in ("a", "of"):  # the fraction is the next unit's
            share, end = 0, at + 1
        total = [
            sum_ + (count + share) * part if part else sum_ for sum_, part in zip(total, size, strict=True)
        ]
        at = end + (tokens[end] == ",")
        read = read_count(tokens, at + (tokens[at] == "and"))
    if not sizes or total[0].denominator != 1:
        return None
    return Length(total[0], total[1], total[2], not any(size[2] for size in sizes)), end


def _read_stopwatch(tokens: Tokens, at: int) -> tuple[Length, int] | None:
    """As in "1:30:00", or "1:30" with the unit of its first figure."""
    if tokens[at + 1] != ":" or not tokens[at].isdecimal():
        return None
    figures = [int(tokens[at])]
    while tokens[at + 1] == ":" and len(figures) < 3:
        at += 2
        if not (tokens[at].isdecimal() and len(tokens[at]) == 2 and tokens[at] < "60"):
            return None
        figures.append(int(tokens[at]))
    unit = UNITS.get(tokens[at + 1])
    first = unit[2] if unit else 3600 * (len(figures) == 3)
    if first != 3600 and (first, len(figures)) != (60, 2):
        return None
    seconds = sum(figure * (first // 60**place) for place, figure in enumerate(figures))
    return Length(seconds=seconds), at + 1 + bool(unit)
