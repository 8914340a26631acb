"""Times on the clock, and the zones that they are said in."""

from datetime import timedelta, timezone, tzinfo
from typing import NamedTuple
from zoneinfo import ZoneInfo

from nestling.values.english.times import NAMED_HOURS, ROUGH_HOURS, ZONES, PartOfDay
from nestling.values.tokens import Spoken, Tokens

HOUR, HALF_DAY, DAY = 3600, 43_200, 86_400
ZONE_SYMBOLS = {f"zone-{number}": zone for number, zone in enumerate(ZONES)}

_SIGNS = {"past": 1, "after": 1, "to": -1, "before": -1, "until": -1, "of": -1}
_HALVES = {"am": 0, "a": 0, "pm": 12, "p": 12}


class Clock(NamedTuple):
    seconds: int  # from the day's start; its last midnight is 24 hours
    is_open: bool = False  # it may as well be twelve hours later
    is_bare: bool = False  # only a number, which nothing marks as a time
    is_rough: bool = False
    may_be_range: bool = False  # "5 to 6"
    looks_like_range: bool = False  # "5 to 6pm", in digits

    def readings(self, part: PartOfDay | None) -> tuple[int, ...]:
        """The seconds from the day's start that it can mean, in that part of the day."""
        if part is None:
            return (self.seconds, self.seconds + HALF_DAY) if self.is_open else (self.seconds,)
        earliest = part.earliest * HOUR
        seconds = earliest + (self.seconds - earliest) % (HALF_DAY if self.is_open else DAY)
        if seconds < earliest + HALF_DAY:
            return (seconds,)
        if part.end >= 24 and DAY <= seconds < DAY + 7 * HOUR:  # "6am tonight"
            return (seconds,)
        return (self.seconds,) if part.end >= 24 and self.seconds > HALF_DAY else ()  # "4pm tonight"


def read_clock(tokens: Tokens, at: int) -> tuple[Clock, int] | None:
    return _read_minutes_and_hour(tokens, at) or _read_face(tokens, at)


def _read_minutes_and_hour(tokens: Tokens, at: int) -> tuple[Clock, int] | None:
    """As in "half past six", "ten to 5pm", "3 minutes after noon", "half six"."""
    at += tokens[at] == "a"
    first, end = tokens[at], at + 1
    is_number, is_spoken = first.isdecimal(), type(first) is Spoken
    minutes = int(first) if is_number else {"half": 30, "quarter": 15}.get(first, 0)
    has_unit = is_number and tokens[end] in ("minute", "minutes")
    end += has_unit
    word = tokens[end]
    is_british = first == "half" and word.isdecimal()
    if not (0 < minutes < 60 and (word in _SIGNS or is_british)):
        return None
    if is_number and not has_unit:
        is_usual = minutes in (5, 10, 15, 20, 25) and (word != "until" or minutes > 12 or is_spoken)
        if not (word == "past" or is_usual) or (word == "of" and not is_spoken):
            return None
    elif first == "half" and _SIGNS.get(word, 1) < 0:
        return None
    if not (read := _read_face(tokens, end + (not is_british))):
        return None
    clock, after = read
    seconds = clock.seconds + _SIGNS.get(word, 1) * minutes * 60
    may_be_range = is_number and not has_unit and word in ("to", "until") and _may_follow(first, clock)
    looks_like_range = may_be_range and not is_spoken and not clock.is_open
    seconds = seconds % HALF_DAY if clock.is_open else seconds + DAY * (seconds < 0)
    is_written_whole = not clock.is_open and tokens[end + 1].isdecimal() and int(tokens[end + 1]) > 12
    if is_written_whole and not clock.seconds % HOUR:  # "5 to 18": hours are seldom ranged on that clock
        may_be_range = looks_like_range = False
    return Clock(seconds, clock.is_open, False, False, may_be_range, looks_like_range), after


def _may_follow(hour: str, clock: Clock) -> bool:
    """Whether a range from this hour to that time is likely."""
    if clock.seconds % HOUR:
        return True
    if int(hour) > 12:
        return False
    end = clock.seconds // HOUR % 12 or 12
    ends_a_working_day = (
        hour == "10" and type(hour) is not Spoken and (clock.is_open or clock.seconds > HALF_DAY)
    )
    return int(hour) < end or (ends_a_working_day and end <= 6)


def _read_face(tokens: Tokens, at: int) -> tuple[Clock, int] | None:
    """An hour, with its minutes and its half of the day if they are given."""
    first = tokens[at]
    if first in NAMED_HOURS:
        return Clock(NAMED_HOURS[first] * HOUR), at + 1
    if first in ROUGH_HOURS:
        return Clock(ROUGH_HOURS[first] * HOUR, is_rough=True), at + 1
    if not (figures := _read_figures(tokens, at)):
        return None
    hour_digits, minute, second, is_bare, end = figures
    hour = int(hour_digits)
    if hour > 24 or minute > 59 or second > 59 or (hour == 24 and minute + second):
        return None
    is_open = 1 <= hour <= 12 and not hour_digits.startswith("0")
    if tokens[end] == "oclock":
        is_bare, end = False, end + 1
    elif tokens[end] == "hours" and (len(first) == 4 or tokens[at + 1] in (":", "hundred")):
        is_open, is_bare, end = False, False, end + 1
    elif (tokens[at + 1] == "hours" and end > at + 2) or (
        tokens[at + 1] == ":" and ZONE_SYMBOLS.get(tokens[end]) == 0
    ):  # "7h30", "10:00 UTC"
        is_open = False
    mark = tokens[end]
    if mark in NAMED_HOURS and hour == 12 and not minute:
        return Clock(NAMED_HOURS[mark] * HOUR), end + 1
    # A lone "a" is the article wherever a word that it could belong to follows.
    if mark in _HALVES and (mark != "a" or tokens[end + 1] in ("", "on", "to", "-", "today", "tomorrow")):
        if (hour > 12 and not _HALVES[mark]) or hour == 24 or (hour == 0 and _HALVES[mark]):
            return None
        if hour > 12 and is_bare:  # "13pm" is a slip, though "13:30 pm" is only wordy
            return None
        hour, is_open, is_bare, end = hour % 12 + _HALVES[mark], False, False, end + 1
    seconds = (hour % 12 if is_open else hour) * HOUR + minute * 60 + second
    return Clock(seconds, is_open, is_bare and tokens[at - 1] != "at"), end


def _read_figures(tokens: Tokens, at: int) -> tuple[str, int, int, bool, int] | None:
    """The hour as written, the minute, the second, whether it could as well be a plain number, the end."""
    first, second, third = tokens[at : at + 3]
    if not first.isdecimal():
        hour, point, minute = first.partition(".")
        is_dotted = point and 1 <= len(hour) <= 2 and len(minute) == 2
        is_marked = second in ("am", "pm", "hours") or tokens[at - 1] == "at"
        return (
            (hour, int(minute), 0, False, at + 1) if is_dotted and (is_marked or minute[1] in "05") else None
        )
    if len(first) > 2:
        return (first[:-2], int(first[-2:]), 0, first[0] != "0", at + 1) if len(first) <= 4 else None
    if second in (":", "hours") and _is_two_digits(third):
        if second == ":" and tokens[at + 3] == ":" and _is_two_digits(tokens[at + 4]):
            return first, int(third), int(tokens[at + 4]), False, at + 5
        return first, int(third), 0, False, at + 3
    if second == "hundred":
        return first, 0, 0, first[0] != "0", at + 2
    is_minute = _is_two_digits(second) or (second == "5" and type(first) is type(second) is Spoken)
    if is_minute and third not in ("th", ":", "/"):
        return first, int(second), 0, False, at + 2
    return first, 0, 0, True, at + 1


def _is_two_digits(token: str) -> bool:
    return len(token) == 2 and token.isdecimal()


def read_zone(tokens: Tokens, at: int) -> tuple[tzinfo, int] | None:
    zone = ZONE_SYMBOLS[tokens[at]]
    if isinstance(zone, str):
        return ZoneInfo(zone), at + 1
    sign, hours = tokens[at + 1 : at + 3]
    if zone or sign not in ("+", "-") or not hours.isdecimal():
        return timezone(timedelta(hours=zone)), at + 1
    minutes, end = "0", at + 3
    if len(hours) == 4:
        hours, minutes = hours[:2], hours[2:]
    elif tokens[end] == ":" and _is_two_digits(tokens[end + 1]):
        minutes, end = tokens[end + 1], end + 2
    if int(hours) > 14 or int(minutes) > 59:
        return None
    return timezone(timedelta(hours=int(hours), minutes=int(minutes)) * int(f"{sign}1")), end
