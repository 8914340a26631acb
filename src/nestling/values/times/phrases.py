"""What a text says of one time. Its parts may come in any order, and each fills fields of a `Phrase`."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import tzinfo

from nestling.values.durations import Length
from nestling.values.english.times import FILLER, PartOfDay
from nestling.values.times.clocks import HOUR, Clock
from nestling.values.times.parts import Fields, read_parts
from nestling.values.tokens import Tokens

_MOST_PARTS_TRIED = 40  # a row of bare numbers has very many readings, and no value
_LIKELY_YEARS = range(1900, 2101)
_DATE_FIELDS = frozenset(
    {"year", "quarter", "month", "day", "figures", "holiday", "part_of_week", "nth", "relative", "whole"}
)


@dataclass(slots=True)
class Phrase:
    year: int | None = None  # below 100 where the century is left out
    quarter: int | None = None
    month: int | None = None
    day: int | None = None
    is_day_bare: bool = False  # only a number, which nothing marks as a day
    figures: tuple[int, int, str] | None = None  # a day and a month in either order, and what parts them
    holiday: str | None = None
    part_of_week: tuple[int, int] | None = None  # its first day from Monday, and its number of days
    nth: tuple[int, str] | None = None  # "the first Friday", "the last week"
    which: str | None = None  # the "next" of "next Friday" or "next June"
    relative: tuple[str, int] | None = None  # a unit, and how many on from the present one
    whole: str | None = None  # a unit with nothing to say which: "the month"
    around: str | None = None  # "the week of"
    beside: tuple[str, int] | None = None  # "the Friday after"
    edge: str | None = None  # "early", "the rest of"
    part_of_day: PartOfDay | None = None
    clock: Clock | None = None
    zone: tzinfo | None = None
    is_now: bool = False
    keeps: str | None = None  # the present "time" or "day", carried to another: "this time next week"
    from_now: Length | None = None  # "in two days", "an hour ago"
    shift: Length | None = None  # from the time that the other fields name: "two days after"
    bound: str | None = None  # "before", "since"
    is_bound_inside: bool = False  # it follows the day: "tomorrow before noon"
    has_date: bool = False

    @property
    def has_month(self) -> bool:
        return bool(self.month or (self.relative and self.relative[0] == "month"))

    @property
    def is_timed(self) -> bool:
        return bool(self.clock or self.part_of_day or self.is_now)


def read_phrases(tokens: Tokens) -> Iterator[Phrase]:
    """Each way to read all of the tokens, the likeliest first."""
    for fields in _readings(tokens, 0, {}, None, iter(range(_MOST_PARTS_TRIED))):
        yield Phrase(**fields, has_date=not _DATE_FIELDS.isdisjoint(fields))


def _readings(
    tokens: Tokens, at: int, fields: Fields, wanted: str | None, tries: Iterator[int]
) -> Iterator[Fields]:
    """`wanted` is what the last part needs after it: a "date", a "time" of day, or "any"."""
    while tokens[at] in FILLER:
        at += 1
    if not tokens[at]:
        if fields and not wanted and (tokens[at - 1] == "," or tokens[at - 1] not in FILLER):
            yield fields
        return
    for part, end in read_parts(tokens, at):
        if next(tries, None) is None:
            return
        wants = part.pop("wants", None)
        if wanted and not _serves(part, wanted):
            continue
        if "bound" in part and wants and fields:
            if "clock" in fields:
                continue
            part["is_bound_inside"], wants = True, "time"
        if all(name not in fields or _may_repeat(name, value, fields) for name, value in part.items()):
            yield from _readings(tokens, end, fields | part, wants, tries)


def _serves(part: Fields, wanted: str) -> bool:
    if wanted == "time":
        return "clock" in part or "part_of_day" in part
    return wanted == "any" or "which" in part or not _DATE_FIELDS.isdisjoint(part)


def _may_repeat(name: str, value: object, fields: Fields) -> bool:
    """As in "today at 3 this afternoon", and "this Friday coming"."""
    return (name in ("relative", "part_of_day", "is_now") and fields[name] == value) or (
        name,
        fields[name],
        value,
    ) == ("which", "this", "coming")


def is_sensible(phrase: Phrase) -> bool:
    """Whether, outside a range, its bare numbers are likely to be what they were read as."""
    clock = phrase.clock
    is_day_before_time = clock and not clock.is_bare and (phrase.day or 0) > 12  # "15 at 8:00"
    if phrase.is_day_bare and not (phrase.has_month or is_day_before_time):
        return False
    if clock and clock.is_bare and not phrase.part_of_day:
        is_lone_number = not (clock.seconds % HOUR or clock.is_open or phrase.has_date)
        if phrase.day or phrase.figures or is_lone_number:
            return False
    return phrase.year is None or bool(phrase.month or phrase.figures or phrase.year in _LIKELY_YEARS)
