"""From a phrase to days on the calendar: a year, month or week is chosen, and the other fields narrow it."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta
from typing import NamedTuple

from nestling.values.english.holidays import HOLIDAYS
from nestling.values.english.times import PARTS_OF_WEEK, STEPS
from nestling.values.times.phrases import Phrase

_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_THURSDAY, _SATURDAY = 3, 5


class Days(NamedTuple):
    first: date
    end: date  # the day after the last
    grain: str  # a unit of the calendar, or "days"


def unit_at(unit: str, day: date, steps: int = 0) -> Days:
    """The day, week, month, quarter or year that holds this day, or the one so many steps on."""
    if unit == "day":
        return _run(day + timedelta(steps), 1)
    if unit == "week":
        monday = day + timedelta(7 * steps - day.weekday())
        return Days(monday, monday + timedelta(7), unit)
    size = _MONTHS_IN[unit]
    first = ((day.year * 12 + day.month - 1) // size + steps) * size
    end = first + size
    return Days(date(first // 12, first % 12 + 1, 1), date(end // 12, end % 12 + 1, 1), unit)


def _run(first: date, count: int) -> Days:
    return Days(first, first + timedelta(count), "day" if count == 1 else "days")


def candidates(phrase: Phrase, today: date, near: date, step: int) -> Iterator[Days]:
    """The days that it can mean, from `near` on in the direction of `step`; only one, if it is definite."""
    for days in _named(phrase, today, near, step):
        if phrase.around:
            if days.grain not in ("day", phrase.around, "week" if phrase.around == "weekend" else None):
                return  # "the week of July" has several
            days = _around(phrase.around, days)
        if phrase.beside:
            days = _beside(*phrase.beside, days)
        yield days


def _named(phrase: Phrase, today: date, near: date, step: int) -> Iterator[Days]:
    is_dated = phrase.month or phrase.day or phrase.holiday or phrase.nth or phrase.quarter
    if phrase.relative:
        frame = unit_at(phrase.relative[0], today, phrase.relative[1])
        if frame.grain in ("day", "week") and is_dated:  # "tomorrow, June 5": the two must agree
            days = next(_named(replace(phrase, relative=None), today, frame.first, 1), None)
            if days and frame.first <= days.first and days.end <= frame.end:
                yield days
        elif phrase.year is None and (days := _narrowed(phrase, frame)) and _agrees(phrase, days):
            yield days
    elif phrase.year is not None:
        days = _narrowed(phrase, unit_at("year", date(phrase.year, 1, 1)))
        if days and _agrees(phrase, days):
            yield days
    elif phrase.which:
        yield from _picked(phrase, today, step)
    elif phrase.day and phrase.part_of_week:
        yield from _on_its_weekday(phrase, near, step)
    else:
        yield from (days for days in _recurring(phrase, near, step) if _agrees(phrase, days))


def _recurring(phrase: Phrase, near: date, step: int) -> Iterator[Days]:
    if phrase.month or phrase.holiday or phrase.quarter:
        unit, tries = "year", 9 if phrase.day == 29 else 2  # leap years can be eight apart
    else:
        unit, tries = "month" if phrase.day or phrase.nth else "week" if phrase.part_of_week else "day", 5
    for steps in range(0, tries * step, step):
        days = _narrowed(phrase, unit_at(unit, near, steps))
        if days and (days.end > near if step > 0 else days.first <= near):
            yield days


def _on_its_weekday(phrase: Phrase, near: date, step: int) -> Iterator[Days]:
    """The next 15th for "Friday the 15th", or one close by. Further off, one of the two is rather a slip."""
    ahead = _recurring(phrase, near, step)
    nearest = [next(ahead, None), next(_recurring(phrase, near, -step), None)]
    for rank, days in enumerate(nearest if phrase.month else [*nearest, next(ahead, None)]):
        if days and _agrees(phrase, days) and (rank == 0 or abs(days.first - near).days < 183):
            yield days
            return


def _picked(phrase: Phrase, today: date, step: int) -> Iterator[Days]:
    """With "next", it is next week's day or next year's month; with "last", the latest that is over."""
    steps = STEPS[phrase.which or ""]
    is_weekly = phrase.part_of_week and not phrase.day
    is_monthly = phrase.month and not (phrase.day or phrase.nth)
    found: Days | None
    if steps > 0 and phrase.which != "coming" and (is_weekly or is_monthly):
        found = _narrowed(phrase, unit_at("week" if is_weekly else "year", today, steps))
    elif steps == 0 and is_monthly:
        either = [next(_recurring(phrase, today, way), None) for way in (1, -1)]
        found = min(filter(None, either), key=lambda days: abs(days.first - today), default=None)
    else:
        way = step if steps == 0 else 1 if steps > 0 else -1
        is_current_too = steps == 0 or (
            phrase.which == "coming" and phrase.part_of_week == PARTS_OF_WEEK["weekend"]
        )
        others = (
            days
            for days in _recurring(phrase, today, way)
            if is_current_too or not days.first <= today < days.end
        )
        found = next(others, None)
        if abs(steps) == 2:
            found = next(others, None)
    if found and _agrees(phrase, found):
        yield found


def _agrees(phrase: Phrase, days: Days) -> bool:
    if phrase.part_of_week is None:
        return True
    return (
        days.grain in ("day", "days")
        and (days.first.weekday(), (days.end - days.first).days) == phrase.part_of_week
    )


def _narrowed(phrase: Phrase, days: Days) -> Days | None:
    """None where there is no such day, or the phrase skips a level, as "the 5th next year" does."""
    if named := [each for each in (phrase.holiday, phrase.month, phrase.quarter) if each]:
        if days.grain != "year" or len(named) > 1:
            return None
        year = days.first.year
        if phrase.holiday:
            days = _run(HOLIDAYS[phrase.holiday](year), 1)
        elif phrase.month:
            days = unit_at("month", date(year, phrase.month, 1))
        else:
            days = unit_at("quarter", days.first, (phrase.quarter or 1) - 1)
    if phrase.nth:
        return _nth(*phrase.nth, days) if days.grain in _MONTHS_IN and not phrase.day else None
    if phrase.day:
        day = days.first + timedelta(phrase.day - 1)
        return _run(day, 1) if days.grain == "month" and day < days.end else None
    if phrase.part_of_week and days.grain == "week":
        return _run(days.first + timedelta(phrase.part_of_week[0]), phrase.part_of_week[1])
    return days


def _nth(count: int, what: str, days: Days) -> Days | None:
    """A week belongs to the month of its Thursday, as it does to a year in ISO 8601."""
    last = days.end - timedelta(1)
    if what == "day":
        day = last if count < 0 else days.first + timedelta(count - 1)
        return _run(day, 1) if day <= last else None
    weekday, length = PARTS_OF_WEEK.get(what, (_THURSDAY, 1))
    if count < 0:
        day = last - timedelta((last.weekday() - weekday) % 7)
    else:
        day = days.first + timedelta((weekday - days.first.weekday()) % 7 + 7 * (count - 1))
    if day > last:
        return None
    return unit_at("week", day) if what == "week" else _run(day, length)


def _around(what: str, days: Days) -> Days:
    day = days.first
    if what == "week starting":  # the week of the calendar that holds most of those seven days
        return unit_at("week", day + timedelta(3))
    if what != "weekend":
        return unit_at(what, day)
    if days.grain == "day" and day.weekday() == 0:  # a Monday ends a long weekend
        return _run(day - timedelta(2), 3)
    week = unit_at("week", day)
    saturday = week.first + timedelta(_SATURDAY)
    return Days(min(day, saturday) if day.weekday() >= _THURSDAY else saturday, week.end, "days")


def _beside(what: str, way: int, days: Days) -> Days:
    edge = days.end - timedelta(1) if way > 0 else days.first
    if what not in PARTS_OF_WEEK:
        return unit_at(what, edge, way)
    weekday, length = PARTS_OF_WEEK[what]
    if way > 0:
        return _run(edge + timedelta((weekday - edge.weekday() - 1) % 7 + 1), length)
    return _run(edge - timedelta((edge.weekday() - weekday - length) % 7 + length), length)


def third_of(days: Days, edge: str) -> Days:
    """The early, middle or late third. Those of a week are three days each, and overlap."""
    place = {"start": 0, "early": 0, "mid": 1}.get(edge, 2)
    if days.grain in ("quarter", "year"):
        months = _MONTHS_IN[days.grain] // 3
        first, end = (unit_at("month", days.first, months * each).first for each in (place, place + 1))
        return Days(first, end, "days")
    if days.grain == "month":
        first = days.first + timedelta(10 * place)
        return Days(first, days.end if place == 2 else first + timedelta(10), "days")
    count = (days.end - days.first).days
    length = -(-count // 3)
    first = days.first + timedelta((0, (count - length - 1) // 2, count - length)[place])
    return Days(max(first, days.first), max(first, days.first) + timedelta(length), "days")
