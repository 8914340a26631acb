"""The best-known holidays. Where countries differ, the day is that of the United States."""

from collections.abc import Callable
from datetime import date, timedelta

from dateutil.easter import easter
from dateutil.relativedelta import FR, MO, SU, TH, relativedelta, weekday

Holiday = Callable[[int], date]  # its day in a year


def _on(month: int, day: int) -> Holiday:
    return lambda year: date(year, month, day)


def _first(which: weekday, month: int, from_day: int) -> Holiday:
    return lambda year: date(year, month, from_day) + relativedelta(weekday=which)


def _easter(days_later: int) -> Holiday:
    return lambda year: easter(year) + timedelta(days_later)


# An apostrophe may be left out, and so may a "day" in brackets.
_HOLIDAYS = {
    "new year's (day), new year (day)": _on(1, 1),
    "martin luther king day, martin luther king jr. day, mlk day": _first(MO, 1, 15),
    "australia day": _on(1, 26),
    "groundhog day": _on(2, 2),
    "valentine's (day), valentine day, st. valentine's (day), st valentine's (day)": _on(2, 14),
    "president's day, presidents' day": _first(MO, 2, 15),
    "international women's day": _on(3, 8),
    "st. patrick's (day), st patrick's (day), saint patrick's (day), st paddy's day": _on(3, 17),
    "april fool's (day), april fools' (day)": _on(4, 1),
    "mardi gras, shrove tuesday, pancake day": _easter(-47),
    "ash wednesday": _easter(-46),
    "palm sunday": _easter(-7),
    "maundy thursday": _easter(-3),
    "good friday": _easter(-2),
    "easter saturday, holy saturday": _easter(-1),
    "easter (day), easter sunday": _easter(0),
    "easter monday": _easter(1),
    "ascension day": _easter(39),
    "pentecost, whit sunday": _easter(49),
    "earth day": _on(4, 22),
    "anzac day": _on(4, 25),
    "may day": _on(5, 1),
    "cinco de mayo": _on(5, 5),
    "mother's day, mothers' day": _first(SU, 5, 8),
    "memorial day": _first(MO, 5, 25),
    "father's day, fathers' day": _first(SU, 6, 15),
    "juneteenth": _on(6, 19),
    "canada day": _on(7, 1),
    "independence day": _on(7, 4),
    "bastille day": _on(7, 14),
    "labor day": _first(MO, 9, 1),
    "columbus day": _first(MO, 10, 8),
    "halloween (day), hallowe'en": _on(10, 31),
    "all saints' day": _on(11, 1),
    "guy fawkes (day), bonfire night": _on(11, 5),
    "veteran's day, veterans' day, remembrance day, armistice day": _on(11, 11),
    "thanksgiving (day)": _first(TH, 11, 22),
    "black friday": _first(FR, 11, 23),
    "cyber monday": _first(MO, 11, 26),
    "christmas eve, xmas eve": _on(12, 24),
    "christmas (day), xmas (day), x mas (day)": _on(12, 25),
    "boxing day": _on(12, 26),
    "new year's eve, new year eve, nye, hogmanay": _on(12, 31),
}


def _spellings(names: str) -> str:
    both = f"{names.replace('(day)', 'day')}, {names.replace(' (day)', '')}"
    return ", ".join([both, both.replace("'", "")])


HOLIDAYS = {f"holiday-{number}": day for number, day in enumerate(_HOLIDAYS.values())}
SPELLINGS = dict(zip(HOLIDAYS, map(_spellings, _HOLIDAYS), strict=True))
