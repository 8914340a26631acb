"""The parts of a phrase of time. Each rule gives every reading of what starts at a position, as the fields
of a `Phrase` and the position after it. Under "wants" it names what has to follow.
"""

from collections.abc import Callable, Iterator
from typing import Any

from nestling.values.durations import days, read_length
from nestling.values.english import times as words
from nestling.values.english.holidays import HOLIDAYS
from nestling.values.english.numbers import SCALES
from nestling.values.english.times import CALENDAR_UNITS, MONTHS, PARTS_OF_DAY, PARTS_OF_WEEK, STEPS, UNITS
from nestling.values.numbers import read_number, read_ordinal
from nestling.values.times.clocks import ZONE_SYMBOLS, read_clock, read_zone
from nestling.values.tokens import Spoken, Tokens

Fields = dict[str, Any]
Parts = Iterator[tuple[Fields, int]]
Rule = Callable[[Tokens, int], Parts]

_DIRECTIONS = {"after": 1, "before": -1}
_COUNTED_IN_MONTH = frozenset({*PARTS_OF_WEEK, "week", "day"}) - {"workweek"}
_NAMED_DAYS = frozenset({*words.WEEKDAYS, *words.NEAR_DAYS})
_RECURRING = frozenset({*PARTS_OF_WEEK, *MONTHS, *HOLIDAYS})
_SINGULAR = {f"{unit}s": unit for unit in ("week", "month", "year")}


def read_parts(tokens: Tokens, at: int) -> Parts:
    token = tokens[at]
    return _RULES.get(token, _number if token[-1].isdecimal() else _nothing)(tokens, at)


def _nothing(tokens: Tokens, at: int) -> Parts:
    return iter(())


def _number(tokens: Tokens, at: int) -> Parts:
    """A count, a date in figures, a day, a year or a time. Its neighbours say which is likeliest."""
    yield from _counted(tokens, at)
    if tokens[at + 1] in CALENDAR_UNITS:  # "a 10 day forecast" is neither at ten nor on the tenth
        return
    yield from _figures(tokens, at)
    yield from _ordinal(tokens, at)
    before, token, after = tokens[at - 1], tokens[at], tokens[at + 1]
    is_day = token.isdecimal() and len(token) <= 2 and 1 <= int(token) <= 31
    is_day = is_day and before != "at" and after not in ("am", "pm", "th")
    is_by_month = before in MONTHS or tokens[at + 1 + (after in ("of", "-", "/"))] in MONTHS
    is_marked = (
        is_by_month or before in ("the", "on") or (before in words.WEEKDAYS and is_day and int(token) > 12)
    )
    if is_day and is_marked:
        yield from _day(tokens, int(token), at + 1)
    if before != "at" and (year := _read_year(tokens, at)):
        yield {"year": year[0]}, year[1]
    # "in 10" is minutes, and "April 22" and "April 2017" are no times of day.
    if (clock := read_clock(tokens, at)) and not (clock[0].is_bare and (before == "in" or before in MONTHS)):
        yield {"clock": clock[0]}, clock[1]
    if is_day and not is_marked:
        yield {"day": int(token), "is_day_bare": before not in words.WEEKDAYS}, at + 1


def _day(tokens: Tokens, day: int, end: int) -> Parts:
    """A day of the month, with the rest of "5-Jan-26" if it has that form."""
    mark = tokens[end]
    if mark in ("-", "/") and tokens[end + 1] in MONTHS:
        fields, year = {"day": day, "month": MONTHS[tokens[end + 1]]}, tokens[end + 3]
        if tokens[end + 2] == mark and year.isdecimal() and len(year) in (2, 4):
            yield fields | {"year": int(year)}, end + 4
        yield fields, end + 2
    yield {"day": day}, end


def _ordinal(tokens: Tokens, at: int) -> Parts:
    if not (read := read_ordinal(tokens, at)) or not 1 <= read[0] <= 31:
        return
    if tokens[at] == "second" and tokens[at - 1].isdecimal():
        return
    count, end = read
    noun, is_framed = tokens[end], tokens[end + 1] in ("of", "in")
    # "the first Friday" counts Fridays, but "June 1st Friday" is a date and its weekday.
    counts_weekdays = noun in words.WEEKDAYS and tokens[at - 1] not in MONTHS
    if noun == "quarter" and count <= 4:
        yield {"quarter": count}, end + 1
    elif noun == "day" and is_framed:
        yield {"nth": (count, noun), "wants": "date"}, end + 1
    elif noun in _COUNTED_IN_MONTH and count <= 5 and (is_framed or counts_weekdays):
        yield {"nth": (count, noun)}, end + 1
    elif noun not in UNITS:
        yield from _day(tokens, count, end)


def _read_year(tokens: Tokens, at: int) -> tuple[int, int] | None:
    first, second = tokens[at : at + 2]
    if len(first) == 4 and first.isdecimal():
        return (int(first), at + 1) if first[0] in "12" else None
    if type(first) is Spoken and type(second) is Spoken and first in ("19", "20") and len(second) == 2:
        return int(first + second), at + 2
    read = read_number(tokens, at, fractions=False) if second in SCALES else None
    return (int(read[0]), read[1]) if read and 1900 <= read[0] <= 2100 and "." not in first else None


def _figures(tokens: Tokens, at: int) -> Parts:
    """Dates in digits: "2026-03-27", "27/3/26", "3/27", "2026-03"."""
    token, end = tokens[at], at + 1
    if token.isdecimal():
        mark, other = tokens[at + 1 : at + 3]
        if mark not in ("/", "-"):
            return
        if len(token) == 4 and other in MONTHS:  # "2019/sep/01"
            yield {"year": int(token), "wants": "date"}, at + 2
        if not other.isdecimal():
            return
        figures, end = [token, other], at + 3
    else:
        mark = next(each for each in "/-." if each in token)
        figures = token.split(mark)
    if not all(figures) or len(figures) > 3:
        return
    widths, numbers = [len(each) for each in figures], [int(each) for each in figures]
    if widths[0] == 4 and max(widths[1:]) <= 2:
        if 1 <= numbers[1] <= 12 and all(numbers):
            yield dict(zip(("year", "month", "day"), numbers, strict=False)), end
    elif widths[0] <= 2 and widths[1:] == [4]:
        if 1 <= numbers[0] <= 12:
            yield {"month": numbers[0], "year": numbers[1]}, end
    elif max(widths[:2]) <= 2 and 1 <= min(numbers[:2]) <= 12:
        fields = {"figures": (numbers[0], numbers[1], mark)}
        if widths[2:] in ([2], [4]):
            yield fields | {"year": numbers[2]}, end
        elif not widths[2:] and (mark == "/" or (mark == "-" and max(numbers) > 12)):  # "9-5" is hours
            yield fields, end


def _counted(tokens: Tokens, at: int) -> Parts:
    """A length of time, with the word that says from when and which way."""
    if tokens[at + 1] in words.PLURAL_WEEKDAYS and tokens[at].isdecimal():
        yield from _counted_weekdays(tokens, at)
    if not (read := read_length(tokens, at)):
        return
    length, end = read
    word, is_counted = tokens[end], tokens[at] not in UNITS
    if word == "from" and tokens[end + 1] == "now":
        yield {"from_now": length}, end + 2
    elif word == "ago" or (word == "later" and is_counted):
        yield {"from_now": length.times(-1 if word == "ago" else 1)}, end + 1
    elif word == "from" or (word in _DIRECTIONS and (is_counted or tokens[at] in ("day", "hour"))):
        wants = "date" if length.is_whole_days else "any"
        yield {"shift": length.times(_DIRECTIONS.get(word, 1)), "wants": wants}, end + 1
    if not is_counted:
        return
    if tokens[at - 1] == "in":
        yield {"from_now": length}, end + (word == "'")
    elif at == 0 and length in (days(7), days(14)) and tokens[end + (word == "on")] in _NAMED_DAYS:
        yield {"shift": length}, end  # "a week on Friday", "two weeks today"


def _counted_weekdays(tokens: Tokens, at: int) -> Parts:
    """As in "two Sundays from now", "three Fridays ago"."""
    is_ahead = tokens[at + 2 : at + 4] in (["from", "now"], ["from", "today"])
    if (count := int(tokens[at])) and (is_ahead or tokens[at + 2] == "ago"):
        fields = {
            "part_of_week": (words.PLURAL_WEEKDAYS[tokens[at + 1]], 1),
            "which": "coming" if is_ahead else "last",
            "shift": days(7 * (count - 1) * (1 if is_ahead else -1)),
        }
        yield fields, at + 3 + is_ahead


def _spoken_amount(tokens: Tokens, at: int) -> Parts:
    """As in "a week ago", "half past six", "a quarter to"."""
    yield from _counted(tokens, at)
    if clock := read_clock(tokens, at):
        yield {"clock": clock[0]}, clock[1]


def _step(tokens: Tokens, at: int) -> Parts:
    """As in "next week", "last night", "this Friday", "Friday next", "the last day of"."""
    word, noun = tokens[at], tokens[at + 1]
    if tokens[at - 1] != "the" and word in ("this", "next", "last"):  # "next weeks forecast"
        noun = _SINGULAR.get(noun, noun)
    if word in ("last", "final") and noun in _COUNTED_IN_MONTH and tokens[at + 2] in ("of", "in"):
        yield {"nth": (-1, noun), "wants": "date"}, at + 2
    if word == "final":
        return
    if noun in CALENDAR_UNITS:
        yield {"relative": (noun, STEPS[word])}, at + 2
    elif noun in PARTS_OF_DAY or noun in words.NAMED_HOURS or noun in words.HALVES_OF_DAY:
        yield {"relative": ("day", 0 if word == "coming" else STEPS[word])}, at + 1
    elif noun in _RECURRING or read_ordinal(tokens, at + 1):
        yield {"which": word, "wants": "date"}, at + 1
    elif tokens[at - 1] in PARTS_OF_WEEK and word != "past" and not (_is_noun(noun) or noun.isdecimal()):
        yield {"which": word}, at + 1


def _read_far_step(tokens: Tokens, at: int) -> tuple[str, int] | None:
    """As in "after next" and "before last", where they do not begin "after next Friday"."""
    end = at + 2 + (tokens[at + 1] == "the")
    name = f"{tokens[at]}-{tokens[end - 1]}"
    return (name, end) if name in STEPS and not _is_noun(tokens[end]) else None


def _is_noun(token: str) -> bool:
    return token in _RECURRING or token in UNITS or token in PARTS_OF_DAY


def _unit(tokens: Tokens, at: int) -> Parts:
    """As in "the week after next", "the week of", "the day before", "the month"."""
    unit, word = tokens[at], tokens[at + 1]
    yield from _spoken_amount(tokens, at)
    if unit not in CALENDAR_UNITS:
        return
    if far := _read_far_step(tokens, at + 1):
        yield {"relative": (unit, STEPS[far[0]])}, far[1]
    elif word in _DIRECTIONS and unit != "day":
        yield {"beside": (unit, _DIRECTIONS[word]), "wants": "date"}, at + 2
    elif word == "starting" and unit == "week":
        yield {"around": "week starting", "wants": "date"}, at + 2
    elif word == "of" and unit != "day":
        yield {"around": unit, "wants": "date"}, at + 2
    elif tokens[at - 1] in HOLIDAYS and unit == "week":
        yield {"around": unit}, at + 1
    elif unit == "week" and tokens[at - 1] in _NAMED_DAYS:  # "Friday week" is a week on Friday
        yield {"shift": days(7)}, at + 1
    elif (unit != "quarter" or tokens[at - 1] == "the") and (unit == "year" or not word.isdecimal()):
        yield {"whole": unit}, at + 1


def _part_of_week(tokens: Tokens, at: int) -> Parts:
    before, name, word = tokens[at - 1], tokens[at], tokens[at + 1]
    if far := _read_far_step(tokens, at + 1):
        yield {"part_of_week": PARTS_OF_WEEK[name], "which": far[0]}, far[1]
    if word in _DIRECTIONS:
        yield {"beside": (name, _DIRECTIONS[word]), "wants": "date"}, at + 2
    follows_day = before in HOLIDAYS or before == "th" or (before in MONTHS and tokens[at - 2] == "of")
    if name == "weekend" and follows_day:  # "Easter weekend"
        yield {"around": name}, at + 1
    elif name == "weekend" and word == "of" and tokens[at + 2] not in STEPS:
        yield {"around": name, "wants": "date"}, at + 2
    else:
        yield {"part_of_week": PARTS_OF_WEEK[name]}, at + 1


def _part_of_day(tokens: Tokens, at: int) -> Parts:
    part, word = PARTS_OF_DAY.get(tokens[at]) or words.HALVES_OF_DAY[tokens[at]], tokens[at + 1]
    if word in _DIRECTIONS:  # "the night before Christmas"
        yield {"part_of_day": part, "shift": days(_DIRECTIONS[word]), "wants": "date"}, at + 2
    if far := _read_far_step(tokens, at + 1):
        yield {"part_of_day": part, "relative": ("day", STEPS[far[0]])}, far[1]
    if tokens[at] in PARTS_OF_DAY or not tokens[at - 1][-1:].isdecimal():
        yield {"part_of_day": part}, at + 1


def _month(tokens: Tokens, at: int) -> Parts:
    fields, (mark, number) = {"month": MONTHS[tokens[at]]}, tokens[at + 1 : at + 3]
    if mark in ("-", "/") and number.isdecimal() and tokens[at + 3] not in (*MONTHS, "th"):
        if len(number) == 4:
            yield fields | {"year": int(number)}, at + 3
        elif 1 <= int(number) <= 31:
            if tokens[at + 3] == mark and len(tokens[at + 4]) == 4 and tokens[at + 4].isdecimal():
                yield fields | {"day": int(number), "year": int(tokens[at + 4])}, at + 5
            yield fields | {"day": int(number)}, at + 3
    if far := _read_far_step(tokens, at + 1):
        yield fields | {"which": far[0]}, far[1]
    yield fields, at + 1


def _word(tokens: Tokens, at: int) -> Parts:
    """The parts that are one word, or a letter and a figure."""
    word, after = tokens[at], tokens[at + 1]
    if word in words.NEAR_DAYS:
        yield {"relative": ("day", words.NEAR_DAYS[word])}, at + 1
    elif word in HOLIDAYS:
        yield {"holiday": word}, at + 1
    elif word in words.EDGES:
        yield {"edge": word}, at + 1
    elif word in words.BOUNDS:
        if word == "after" and not at and (read := read_length(tokens, 1)) and tokens[1] not in UNITS:
            yield {"from_now": read[0]}, read[1]
        yield {"bound": word, "wants": "any"}, at + 1
    elif word in words.TRAILING_BOUNDS and not after:
        yield {"bound": words.TRAILING_BOUNDS[word]}, at + 1
    elif word in ("this-time", "this-day"):
        yield {"keeps": word.removeprefix("this-")}, at + 1
    elif word == "now":
        yield {"is_now": True}, at + 1
    elif word in ZONE_SYMBOLS and (zone := read_zone(tokens, at)):
        yield {"zone": zone[0]}, zone[1]
    elif word == "q" and after in ("1", "2", "3", "4"):
        yield {"quarter": int(after)}, at + 2
    elif word == "'" and len(after) == 2 and after.isdecimal():
        yield {"year": int(after)}, at + 2


_WORDS = (*words.NEAR_DAYS, *HOLIDAYS, *words.EDGES, *words.BOUNDS, *words.TRAILING_BOUNDS, *ZONE_SYMBOLS)
_RULES: dict[str, Rule] = {
    **dict.fromkeys((*_WORDS, "now", "this-time", "this-day", "q", "'"), _word),
    **dict.fromkeys(("a", "half", "couple", *words.NAMED_HOURS, *words.ROUGH_HOURS), _spoken_amount),
    **dict.fromkeys((*UNITS, "quarter"), _unit),
    **dict.fromkeys((*STEPS, "final"), _step),
    **dict.fromkeys(PARTS_OF_WEEK, _part_of_week),
    **dict.fromkeys((*PARTS_OF_DAY, *words.HALVES_OF_DAY), _part_of_day),
    **dict.fromkeys(MONTHS, _month),
    "second": _ordinal,
}
