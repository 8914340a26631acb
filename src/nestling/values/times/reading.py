"""The values of `datetime` and `period`."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice
from typing import NamedTuple

from nestling.values.conventions import Conventions
from nestling.values.durations import DURATION_TABLES
from nestling.values.english import holidays
from nestling.values.english import times as words
from nestling.values.times import ranges
from nestling.values.times.clocks import ZONE_SYMBOLS
from nestling.values.times.phrases import Phrase, is_sensible, read_phrases
from nestling.values.times.spans import Span, locate, whole_day
from nestling.values.tokens import END, Tokens, Vocabulary

_TIME_WORDS = Vocabulary(
    *DURATION_TABLES,
    {word: word for word in words.OWN_SPELLINGS if "-" not in word},
    words.SPELLINGS,
    words.SHORT_MONTHS,
    words.POSSESSIVES,
    holidays.SPELLINGS,
    {symbol: words.ZONES[zone] for symbol, zone in ZONE_SYMBOLS.items()},
    range_ends=words.RANGE_ENDS,
    prefixes=words.PREFIXES,
)
_ISO = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?")
_MOST_READINGS = 8


class Reading(NamedTuple):
    span: Span
    phrase: Phrase | None = None


def day_or_moment(text: str, now: datetime, conventions: Conventions) -> str | None:
    """An ISO date where the text names a day, and a date and time where it names a moment."""
    reading = _read(text, now, conventions, wants_range=False)
    if reading is None or reading.span.is_guess or (reading.phrase and reading.phrase.bound):
        return None
    span = reading.span
    if span.kind == "day":
        return span.start.date().isoformat()
    is_in_doubt = span.is_on_the_clock and span.start.utcoffset() != span.start.replace(fold=1).utcoffset()
    return _written(span.start, now) if span.kind == "moment" and not is_in_doubt else None


def period(text: str, now: datetime, conventions: Conventions) -> dict[str, str | None] | None:
    if not (reading := _read(text, now, conventions, wants_range=True)):
        return None
    span, phrase = reading
    if phrase and phrase.bound:
        start, end = _open_range(span, phrase)
    elif span.is_on_the_clock and _is_skipped(span.start):
        return None
    else:
        start, end = span.start, span.end
    first = None if start is None else _written(start, now)
    return {"from": first, "to": first if end is start else None if end is None else _written(end, now)}


def _is_skipped(moment: datetime) -> bool:
    return moment.astimezone(UTC).astimezone(moment.tzinfo).time() != moment.time()


def _written(moment: datetime, now: datetime) -> str:
    # By way of UTC, which moves an edge out of an hour that the clocks skip.
    return moment.astimezone(UTC).astimezone(now.tzinfo).isoformat("T", "seconds")


def _open_range(span: Span, phrase: Phrase) -> tuple[datetime | None, datetime | None]:
    side, edge = words.BOUNDS[phrase.bound or ""]
    moment = span.start if edge == "start" else span.end
    # "tomorrow after 5pm" stays within tomorrow.
    is_within_day = phrase.is_bound_inside and phrase.has_date and phrase.bound in ("before", "after")
    first, last = whole_day(span.start) if is_within_day else (None, None)
    return (moment, last) if side == "from" else (first if first != moment else None, moment)


def _read(text: str, now: datetime, conventions: Conventions, *, wants_range: bool) -> Reading | None:
    if _ISO.fullmatch(text):
        with suppress(ValueError):
            moment = datetime.fromisoformat(text)
            moment = moment if moment.tzinfo else moment.replace(tzinfo=now.tzinfo)
            return Reading(Span(moment, moment, "moment", is_on_the_clock=True))
    if not (tokens := _TIME_WORDS.tokens(text)):
        return None
    if tokens[0] == "to":  # as in "move it to Friday"
        tokens = tokens[1:]
    if not words.UNITS.keys().isdisjoint(tokens):
        span = ranges.counted_from_now(tokens, now) or ranges.lasting(tokens, now, conventions)
        if span:
            return Reading(span)
    single = _read_single(tokens, now, conventions)
    if ranges.JOINTS.isdisjoint(tokens) or (single and not _yields_to_range(single, wants_range)):
        return single
    span = ranges.between(tokens, now, conventions)
    return Reading(span) if span else single


def _yields_to_range(single: Reading, wants_range: bool) -> bool:
    """Always for "from 5 to 6", where a range is wanted for "five to six", and never for "25 to 6"."""
    phrase = single.phrase
    if phrase is None or phrase.bound:
        return True
    clock = phrase.clock
    return bool(clock and (clock.may_be_range if wants_range else clock.looks_like_range))


def _read_single(tokens: Tokens, now: datetime, conventions: Conventions) -> Reading | None:
    last = len(tokens) - len(END) - 1
    if tokens[0] in ("from", "starting") and tokens[last] in ("on", "onward"):
        tokens = [*tokens[:last], *END]
    for phrase in islice(read_phrases(tokens), _MOST_READINGS):
        if is_sensible(phrase) and (span := locate(phrase, now, conventions)):
            return Reading(span, phrase)
    return None
