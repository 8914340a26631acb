"""From a phrase to the stretch of time that it names."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta, tzinfo
from typing import NamedTuple

from nestling.values.conventions import Conventions
from nestling.values.english.times import HALVES, PARTS_OF_DAY, WAKING_DAY
from nestling.values.times.clocks import DAY, HOUR
from nestling.values.times.days import Days, candidates, third_of, unit_at
from nestling.values.times.phrases import Phrase
from nestling.values.times.settling import settle

_SMALL_HOURS = 5  # until then, it is still the night of the day before


class Span(NamedTuple):
    start: datetime
    end: datetime
    kind: str  # "moment", "day" or "range"
    is_guess: bool = False  # the text allows another reading, and no setting chose between them
    is_on_the_clock: bool = False  # a reading of the clock, which may be skipped or repeated as that changes


def at_second(day: date, seconds: float, zone: tzinfo | None) -> datetime:
    return datetime.combine(day, time(), zone) + timedelta(0, seconds)


def locate(
    phrase: Phrase, now: datetime, conventions: Conventions, *, pivot: datetime | None = None, step: int = 0
) -> Span | None:
    """Of the times that it can mean, the nearest: from `now`, or from the other end of a range (`pivot`)."""
    step = step or (-1 if conventions.past or phrase.bound == "since" else 1)
    is_guess = bool(phrase.figures and conventions.day_first is None and _is_either_way(phrase.figures))
    settled = settle(phrase, now, conventions)
    if settled is None:
        return None
    is_from_now = settled.is_now or settled.from_now
    span = _from_now(settled, now) if is_from_now else _nearest(settled, now, pivot, step)
    if span and settled.shift:
        span = _shifted(span, settled)
    return span._replace(is_guess=True) if span and is_guess else span


def _is_either_way(figures: tuple[int, int, str]) -> bool:
    return figures[0] != figures[1] and max(figures[:2]) <= 12


def _from_now(phrase: Phrase, now: datetime) -> Span | None:
    has_other_date = phrase.has_date and (phrase.relative != ("day", 0) or phrase.day or phrase.part_of_week)
    if has_other_date or phrase.clock or phrase.part_of_day or phrase.edge or phrase.zone:
        return None
    length = phrase.from_now
    moment = length.after(now) if length else now
    is_rough = bool(length and length.is_in_days and not -2 <= length.days <= 2)  # "in a week and a half"
    return Span(moment, moment, "moment", is_guess=is_rough)


def _shifted(span: Span, phrase: Phrase) -> Span | None:
    shift = phrase.shift
    if shift is None or (span.kind != "moment" and not shift.is_whole_days):
        return None
    if span.kind == "range" and not phrase.part_of_day:
        return None
    start = shift.after(span.start)
    end = start if span.kind == "moment" else start + (span.end - span.start)
    return span._replace(start=start, end=end, is_on_the_clock=span.is_on_the_clock and not shift.seconds)


def _nearest(phrase: Phrase, now: datetime, pivot: datetime | None, step: int) -> Span | None:
    has_date = phrase.has_date or phrase.relative  # which settling may have added
    if not (has_date or phrase.clock or phrase.part_of_day) or (phrase.zone and not phrase.clock):
        return None
    today, near = now.date(), (pivot or now).date()
    if not has_date:
        near -= timedelta(step)  # the night, or another zone's day, can reach into this one
    elif _is_still_last_night(phrase, now):
        today -= timedelta(1)
    is_weekday_alone = phrase.part_of_week and phrase.part_of_week[1] == 1 and not _is_pinned(phrase)
    if is_weekday_alone and not (pivot or phrase.clock or phrase.part_of_day or phrase.around):
        near += timedelta(step)  # "Friday", said on a Friday, is not today
    # A date that is today's stays today's, even if its hour has passed.
    first_only = has_date and not is_weekday_alone and pivot is None
    edge = pivot or now.replace(second=0, microsecond=0)
    span = None
    for days in candidates(phrase, today, near, step):
        spans = list(_within(phrase, days, now))
        for span in spans[::step]:
            if _is_on_side(span, edge, step, is_strict=pivot is not None):
                return span
        if first_only or not spans:
            break
    return span


def _is_pinned(phrase: Phrase) -> bool:
    return bool(phrase.which or phrase.relative or phrase.day or phrase.holiday)


def _is_still_last_night(phrase: Phrase, now: datetime) -> bool:
    """As when "tonight at 2" is said at one."""
    if (
        now.hour >= _SMALL_HOURS
        or phrase.relative != ("day", 0)
        or phrase.part_of_day != PARTS_OF_DAY["night"]
    ):
        return False
    readings = phrase.clock.readings(phrase.part_of_day) if phrase.clock else ()
    return any(seconds - DAY > now.hour * HOUR + now.minute * 60 for seconds in readings)


def _is_on_side(span: Span, edge: datetime, step: int, is_strict: bool) -> bool:
    if span.kind == "moment" and span.start == edge:
        return not is_strict
    if step > 0:
        return span.end > edge
    return span.start < edge or (span.start == edge and not is_strict)


def _within(phrase: Phrase, days: Days, now: datetime) -> Iterator[Span]:
    """The times that the phrase can mean in those days, in order."""
    zone, part, clock, edge = phrase.zone or now.tzinfo, phrase.part_of_day, phrase.clock, phrase.edge
    if (clock or part) and days.grain != "day":
        return
    if clock:
        if edge is None or edge in ("early", "late", "earlier", "later"):
            readings = clock.readings(part)
            for seconds in readings:
                moment = at_second(days.first, seconds, zone)
                is_guess = len(readings) > 1 or clock.is_rough or (clock.is_bare and not part)
                yield Span(moment, moment, "moment", is_guess, True)
        return
    if edge == "end" and days.grain == "day" and not part:
        moment = at_second(days.end, 0, zone)
        yield Span(moment, moment, "moment")
        return
    is_third = edge in ("start", "early", "mid", "late", "end")
    if part or (is_third and days.grain == "day"):
        first, last = (part or WAKING_DAY)[:2]
        size = (last - first) / (2 if part else 3) if is_third else last - first
        begin = first + (last - first - size) * {"mid": 0.5, "late": 1, "end": 1}.get(edge or "", 0)
        start, end = (at_second(days.first, hours * HOUR, zone) for hours in (begin, begin + size))
    else:
        days = third_of(days, edge or "") if is_third else days
        start, end = at_second(days.first, 0, zone), at_second(days.end, 0, zone)
    if edge and not is_third:
        start, end = _before_or_after_now(start, end, now, edge)
    if start < end:
        yield Span(start, end, "day" if days.grain == "day" and not (part or edge) else "range")


def _before_or_after_now(
    start: datetime, end: datetime, now: datetime, edge: str
) -> tuple[datetime, datetime]:
    """As in "earlier today" and "the rest of the week". Of a time that is not now, "later" is half."""
    is_before = edge in ("earlier", "so-far", "first-half")
    if start <= now < end and edge not in HALVES:
        return (start, now) if is_before else (now, end)
    if edge in ("rest", "so-far") or (end - start < timedelta(1) and edge not in HALVES):
        return start, end
    middle = start + (end - start) / 2
    if end - start > timedelta(1):
        day = middle.date().replace(day=1) if end - start >= timedelta(365) else middle.date()
        middle = at_second(day, 0, middle.tzinfo)
    return (start, middle) if is_before else (middle, end)


def whole_day(moment: datetime) -> tuple[datetime, datetime]:
    day = unit_at("day", moment.date())
    return at_second(day.first, 0, moment.tzinfo), at_second(day.end, 0, moment.tzinfo)
