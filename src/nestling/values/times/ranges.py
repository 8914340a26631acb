"""Ranges: between two times, for a length from one, and counted from now."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from enum import IntEnum
from itertools import islice, product

from nestling.values.conventions import Conventions
from nestling.values.durations import Length, read_length
from nestling.values.english.times import CALENDAR_UNITS, FILLER, UNITS
from nestling.values.times.clocks import DAY, HALF_DAY, HOUR, Clock
from nestling.values.times.phrases import Phrase, is_sensible, read_phrases
from nestling.values.times.spans import Span, locate
from nestling.values.tokens import END, Tokens

JOINTS = frozenset({"to", "until", "-", "and"})
_OPENERS = frozenset({"from", "between", "starting", "since"})
_WAYS = {"next": 1, "coming": 1, "last": -1, "past": -1}
_MOST_JOINTS = 4
_MOST_READINGS = 4  # of each end


def counted_from_now(tokens: Tokens, now: datetime) -> Span | None:
    """As in "the next 3 days", "within an hour", "in the past week". But "next week" is the calendar's."""
    at = 0
    while tokens[at] in FILLER or tokens[at] == "within":
        at += 1
    if tokens[at].isdecimal() and tokens[at + 1] in _WAYS:  # "the two coming weeks"
        tokens = [*tokens[:at], tokens[at + 1], tokens[at], *tokens[at + 2 :]]
    lead, word = tokens[:at], tokens[at]
    way = _WAYS.get(word)
    at += bool(way)
    if not (way or "within" in lead) or not (read := read_length(tokens, at)):
        return None
    length, end = read
    if tokens[end : -len(END)] not in ([], ["from", "now"], ["from", "today"]):
        return None
    is_rolling = word == "past" or "within" in lead or ("the" in lead and lead[0] in ("in", "during"))
    if tokens[at] in CALENDAR_UNITS and end == at + 1 and not (way and is_rolling):
        return None
    other = length.times(way or 1).after(now)
    return Span(other, now, "range") if way == -1 else Span(now, other, "range")


def lasting(tokens: Tokens, now: datetime, conventions: Conventions) -> Span | None:
    """As in "from 2pm for 2 hours", "for 3 days from Monday", "a week starting tomorrow"."""
    for length, rest in _lengths_and_starts(tokens):
        for phrase in filter(is_sensible, islice(read_phrases(rest), _MOST_READINGS)):
            span = locate(phrase, now, conventions) if phrase.bound in (None, "from", "starting") else None
            # "tomorrow for two hours" does not say which two, and "at 7 for five days" is five times.
            kinds = ["day" if length.is_whole_days else "moment", phrase.bound and "moment"]
            if span and span.kind in kinds:
                return Span(span.start, length.after(span.start), "range")
    return None


def _lengths_and_starts(tokens: Tokens) -> Iterator[tuple[Length, Tokens]]:
    """Each length that stands first or after "for", with the tokens that would give its start."""
    after_for = [at + 1 for at, token in enumerate(tokens) if token == "for"]
    for start in [0, *after_for[:2]]:
        at = start + (tokens[start] == "the")
        if tokens[at] in UNITS or not (read := read_length(tokens, at)):
            continue
        length, end = read[0], read[1] + (tokens[read[1]] == ",")
        is_moment = tokens[end : end + 2] == ["from", "now"]  # as in an alarm "for two hours from now"
        if start > 1:
            yield length, tokens[: start - 1] + tokens[end:]
        elif tokens[end] == "starting" or (start and tokens[end] in ("from", "at") and not is_moment):
            yield length, tokens[end:]


def between(tokens: Tokens, now: datetime, conventions: Conventions) -> Span | None:
    joints = [at for at, token in enumerate(tokens) if token in JOINTS and at]
    for at in joints if len(joints) <= _MOST_JOINTS else ():
        left, right = tokens[:at], tokens[at + 1 :]
        opener = next((token for token in left if token in _OPENERS), None)
        is_opened = opener is not None and FILLER.issuperset(left[: left.index(opener)])
        if opener:
            left.remove(opener)
        is_list = tokens[at] == "and" and opener != "between"
        own = conventions._replace(past=True) if opener == "since" else conventions
        for first, last in _pairs([*left, *END], right):
            if _are_alike(first, last, is_opened) and (ends := _placed(first, last, now, own)):
                start, end = ends
                adjoin = start.kind != "moment" and start.end == end.start  # "Saturday and Sunday"
                if start.start < end.end and (adjoin or not is_list):
                    return Span(start.start, end.end, "range")
    return None


def _pairs(left: Tokens, right: Tokens) -> Iterator[tuple[Phrase, Phrase]]:
    firsts = list(islice(read_phrases(left), _MOST_READINGS))
    return product(firsts, islice(read_phrases(right), _MOST_READINGS if firsts else 0))


def _are_alike(first: Phrase, last: Phrase, is_opened: bool) -> bool:
    """Whether two readings make a pair: a bare number is an hour beside an hour, and a day beside a day."""
    if first.bound or last.bound:
        return False
    for one, other in ((first, last), (last, first)):
        if one.clock and one.clock.is_bare and not one.part_of_day:
            is_anchored = one.has_date or other.has_date or (other.clock and not other.clock.is_bare)
            if not (other.is_timed and (one.clock.is_open or is_anchored or one.clock.seconds % HOUR)):
                return False
        is_beside_a_day = other.day and (other.has_month or not other.is_day_bare)
        if one.is_day_bare and not (one.has_month or is_beside_a_day):
            return False
    if first.day and not first.is_timed and last.clock and not last.has_date:  # "July 5 to 10 pm"
        return False
    # "at 9 until Friday" and "9am Monday to Friday" are every day at nine.
    return is_opened or last.is_timed or not first.clock


class _Definiteness(IntEnum):
    """The longer a time takes to come round again, the surer it is which one is meant."""

    HOUR_OF_TWELVE, TIME, WEEKDAY, DAY, MONTH, ONCE = range(6)


def _definiteness(phrase: Phrase) -> _Definiteness:
    if phrase.year is not None or phrase.relative or phrase.which or phrase.is_now or phrase.from_now:
        return _Definiteness.ONCE
    if phrase.month or phrase.figures or phrase.holiday or phrase.quarter:
        return _Definiteness.MONTH
    if phrase.has_date:
        return _Definiteness.DAY if phrase.day else _Definiteness.WEEKDAY
    is_open = phrase.clock and phrase.clock.is_open and not phrase.part_of_day
    return _Definiteness.HOUR_OF_TWELVE if is_open else _Definiteness.TIME


def _placed(first: Phrase, last: Phrase, now: datetime, conventions: Conventions) -> tuple[Span, Span] | None:
    """The more definite end is placed first, and the other is the nearest on its side of that."""
    first, last = _with_shared_fields(first, last)
    of_first, of_last = _definiteness(first), _definiteness(last)
    # Placing the end first keeps a range that is under way: "4 to 5pm", said at half past four.
    wins_tie = (of_last <= _Definiteness.TIME or of_last == _Definiteness.MONTH) and not conventions.past
    starts_today = of_first <= _Definiteness.TIME and not last.is_timed  # "from 3pm to Friday"
    if of_last + wins_tie > of_first and not starts_today:
        end = locate(last, now, conventions)
        start = end and locate(first, now, conventions, pivot=end.end, step=-1)
        if start and end and start.kind == end.kind == "day" and start.start == end.start:
            start = locate(first, now, conventions, pivot=end.start, step=-1)  # "Friday to next Friday"
        elif start and end and start.start.date() < end.start.date() and _names_the_start(first, last):
            start, end = _a_day_later(start), _a_day_later(end)
    elif start := locate(first, now, conventions):
        is_days = start.kind == "day" and of_last > _Definiteness.TIME
        end = locate(last, now, conventions, pivot=start.end if is_days else start.start, step=1)
    return (start, end) if start and end else None


def _a_day_later(span: Span) -> Span:
    return span._replace(start=span.start + timedelta(1), end=span.end + timedelta(1))


def _names_the_start(first: Phrase, last: Phrase) -> bool:
    """As in "10pm to 2am on Friday" starts on Friday, though "10pm to 2am tomorrow" starts today."""
    is_next_day = (
        last.part_of_day or last.relative == ("day", 1) or (last.clock and last.clock.seconds == DAY)
    )
    return bool(first.clock and not first.has_date and last.has_date and not is_next_day)


def _with_shared_fields(first: Phrase, last: Phrase) -> tuple[Phrase, Phrase]:
    if last.year is not None and last.day and not last.month and first.month:  # "June 5-7, 2026"
        last = replace(last, month=first.month)
    start, end = first.clock, last.clock
    if start and end:
        if zone := first.zone or last.zone:
            first, last = replace(first, zone=first.zone or zone), replace(last, zone=last.zone or zone)
        is_all_open = start.is_open and end.is_open and not (first.part_of_day or last.part_of_day)
        if is_all_open and end.seconds < start.seconds:  # "9 to 5" is by day
            first = replace(first, clock=Clock(start.seconds))
            last = replace(last, clock=Clock(end.seconds + HALF_DAY))
    return first, last
