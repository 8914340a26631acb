"""The words for lengths of time, days and times of day."""

from fractions import Fraction
from typing import NamedTuple

# Months, days and seconds, which no fixed rate turns into each other.
_UNITS: dict[str, tuple[int, int, int | Fraction]] = {
    "millisecond": (0, 0, Fraction(1, 1000)),
    "second": (0, 0, 1),
    "minute": (0, 0, 60),
    "hour": (0, 0, 3600),
    "day": (0, 1, 0),
    "week": (0, 7, 0),
    "fortnight": (0, 14, 0),
    "month": (1, 0, 0),
    "year": (12, 0, 0),
    "decade": (120, 0, 0),
}
UNITS = _UNITS | {f"{unit}s": size for unit, size in _UNITS.items()}
CALENDAR_UNITS = frozenset({"day", "week", "month", "quarter", "year"})

_WEEKDAYS = {
    "monday": "mon",
    "tuesday": "tue, tues, teusday",
    "wednesday": "wed, weds, wensday, wednsday, wendsday",
    "thursday": "thu, thur, thurs, thrusday",
    "friday": "fri",
    "saturday": "sat, saterday",
    "sunday": "sun",
}
WEEKDAYS = {name: number for number, name in enumerate(_WEEKDAYS)}
PLURAL_WEEKDAYS = {f"{name}s": number for name, number in WEEKDAYS.items()}
# The first day, from Monday as 0, and the number of days.
PARTS_OF_WEEK = {"weekend": (5, 2), "workweek": (0, 5)} | {name: (day, 1) for name, day in WEEKDAYS.items()}
_MONTHS = "january february march april may june july august september october november december"
MONTHS = {name: number for number, name in enumerate(_MONTHS.split(), 1)}
NEAR_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}
# How many weeks, months or years each word moves from the present one.
STEPS = {"before-last": -2, "last": -1, "past": -1, "this": 0, "next": 1, "coming": 1, "after-next": 2}


class PartOfDay(NamedTuple):
    """In hours from the day's start, so that 26 is two in the following night."""

    start: int
    end: int
    earliest: int  # a clock time that is said with it lies in the twelve hours from here


PARTS_OF_DAY = {
    "morning": PartOfDay(6, 12, 0),
    "afternoon": PartOfDay(12, 17, 12),
    "evening": PartOfDay(17, 21, 13),
    "night": PartOfDay(18, 24, 17),
    "overnight": PartOfDay(22, 30, 19),
    "daytime": PartOfDay(8, 18, 7),
    "office-hours": PartOfDay(9, 17, 7),
    "breakfast": PartOfDay(7, 9, 0),
    "lunch": PartOfDay(12, 14, 6),
    "dinner": PartOfDay(18, 21, 12),
}
HALVES_OF_DAY = {"am": PARTS_OF_DAY["morning"], "pm": PartOfDay(12, 24, 12)}
WAKING_DAY = PartOfDay(6, 24, 6)
NAMED_HOURS = {"noon": 12, "midnight": 24}
ROUGH_HOURS = {"midmorning": 10, "midafternoon": 14, "close-of-business": 17}
HALVES = {"first-half", "second-half"}
EDGES = frozenset({"start", "early", "mid", "late", "end", "rest", "earlier", "later", "so-far"} | HALVES)
# Words that leave a range open: the end that they give, and which edge of the time named that is.
BOUNDS = {
    "before": ("to", "start"),
    "by": ("to", "end"),
    "until": ("to", "end"),
    "after": ("from", "end"),
    "from": ("from", "start"),
    "starting": ("from", "start"),
    "since": ("from", "start"),
}
TRAILING_BOUNDS = {"onward": "from", "at-the-latest": "by"}
FILLER = frozenset({"at", "on", "in", "of", "for", "the", "during", ","})

DURATION_SPELLINGS = {
    "": "more, extra, additional, long, full, whole, entire, all, straight, total, ' s",
    "a": "another",
    "milliseconds": "ms, msec, msecs",
    "seconds": "s, sec, secs",
    "minute": "min",
    "minutes": "m, mins, mn, minuets, mintues, minuts",
    "hour": "hr",
    "hours": "h, hrs",
    "days": "d",
    "week": "wk",
    "weeks": "w, wks",
    "months": "mo, mos, mth, mths",
    "year": "yr",
    "years": "y, yrs",
    "and": "&, plus",
    ":": ":",
}
ONLY_IN_DURATIONS = {
    "for": "on, on for, from, lasting",
    "beforehand": "before, beforehand, prior, in advance, ahead, ahead of time, early",  # a reminder's notice
}
SPELLINGS = {
    "": "sharp, on the dot, sometime, some time, anytime, any time, time, "
    "time zone, timezone, ' time, ' s time",
    "am": "am, a.m, a m",
    "pm": "pm, p.m, p m",
    "p": "p",
    "oclock": "oclock, o'clock, o clock",
    "noon": "noon, midday, mid day, noonish, noontime, high noon",
    "midnight": "midnight, mid night",
    "midmorning": "midmorning, mid morning",
    "midafternoon": "midafternoon, mid afternoon",
    "close-of-business": "close of business, end of business, end of business day, cob",
    "the": "my, our",
    "morning": "morn, forenoon",
    "afternoon": "arvo",
    "evening": "eve",
    "night": "nite, nighttime",
    "overnight": "over night",
    "daytime": "day time, during the day",
    "office-hours": "office hours, business hours, working hours, work hours",
    "breakfast": "breakfasttime",
    "lunch": "lunchtime",
    "dinner": "dinnertime, supper, suppertime",
    "this overnight": "overnight tonight",
    "this-time": "this time, same time",
    "this-day": "this day, this date, same day",
    "early morning": "first thing",
    "this night": "tonight, tonite, tonights",
    "end of day": "eod",
    "end of week": "eow",
    "end of month": "eom",
    "end of year": "eoy",
    "now": "now, right now, just now, right away, immediately, asap, as soon as possible, currently, "
    "at the moment, at present, this moment, this minute, this instant, current time",
    "today": "todays, tdy",
    "tomorrow": "tomorrows, tmrw, tmr, tmw, tomoz, tomorow, tommorow, tommorrow, tomarrow, tomorro",
    "yesterday": "yesterdays, yday",
    "weekend": "week end, wknd",
    "workweek": "work week, working week, business week",
    "mid week": "midweek",
    "this": "current, present",
    "next": "following, nxt, this next",
    "coming": "upcoming, this coming, this upcoming, next coming",
    "last": "previous, prev, preceding, this last",
    "past": "this past",
    "quarter": "qtr",
    "first-half": "first half, 1st half",
    "second-half": "second half, 2nd half, latter half",
    "final": "final",
    "start": "start, start of, beginning of",
    "mid": "middle",
    "rest": "remainder, remaining",
    "later": "later on",
    "so-far": "so far, to date",
    "ago": "ago, back",
    "from now": "hence, away from now",
    "before": "prior to, ahead of, earlier than",
    "after": "later than",
    "by": "no later than, not later than, not after, on or before",
    "until": "till, til, 'til, 'till, untill, through, thru, through to, up to, up until, up till",
    "starting": "beginning, commencing, starting from, beginning from, as of, as from, no earlier than, "
    "not before, on or after",
    "week starting": "w/c",
    "onward": "onward, onwards, or later, or after, and after, and later, at the earliest",
    "at-the-latest": "at the latest, or earlier, or before, or sooner",
    "during": "over, throughout",
    "at": "@",
    "september": "sept",
    "february": "febuary",
    "?": "long weekend",  # whose "long" is no filler
    **{word: word for word in ("between", "within", "q", "-", "+", "'")},
    **_WEEKDAYS,
}
# "This weekends forecast" has lost its apostrophe, though "weekends" alone is every one of them.
POSSESSIVES = {
    f"{lead} {noun}": f"{lead} {noun}s"
    for lead in ("this", "next", "tomorrow")
    for noun in (*WEEKDAYS, "weekend", "morning", "afternoon", "evening", "night")
}
OWN_SPELLINGS = (
    *WEEKDAYS,
    *PLURAL_WEEKDAYS,
    *PARTS_OF_WEEK,
    *MONTHS,
    *NEAR_DAYS,
    *STEPS,
    *PARTS_OF_DAY,
    *EDGES,
    *BOUNDS,
    *FILLER,
)
SHORT_MONTHS = {name: name[:3] for name in MONTHS}
# A hyphen before one of these is a range's dash, unless it follows a prefix: "Monday-Friday", "mid-June".
RANGE_ENDS = frozenset({*WEEKDAYS, *MONTHS, *NEAR_DAYS, *NAMED_HOURS, "now", "next", "the"})
PREFIXES = frozenset({"mid", "early", "late", "end", "next", "last", "this", "to", "past", "of"})

# A zone's name, or its hours from UTC. An abbreviation for standard or summer time means just that.
ZONES: dict[str | float, str] = {
    0: "utc, gmt, zulu, greenwich mean",
    1: "cet, bst, british summer",
    2: "cest, eet, central european summer",
    3: "eest, msk",
    8: "awst, sgt, hkt",
    9: "jst, kst",
    10: "aest",
    11: "aedt",
    12: "nzst",
    13: "nzdt",
    -4: "edt, eastern daylight",
    -5: "est, cdt, eastern standard, central daylight",
    -6: "cst, mdt, central standard, mountain daylight",
    -7: "mst, pdt, mountain standard, pacific daylight",
    -8: "pst, akdt, pacific standard",
    -9: "akst",
    -10: "hst",
    "America/New_York": "et, eastern, east coast time, new york time",
    "America/Chicago": "ct, central, chicago time",
    "America/Denver": "mt, mountain, denver time",
    "America/Los_Angeles": "pt, pacific, west coast time, california time, los angeles time, la time",
    "Europe/London": "uk time, london time, british time",
    "Europe/Paris": "central european, paris time",
    "Europe/Berlin": "berlin time, german time",
    "Europe/Moscow": "moscow time",
    "Asia/Dubai": "dubai time",
    "Asia/Kolkata": "india time, indian time, india standard, indian standard",
    "Asia/Singapore": "singapore time",
    "Asia/Hong_Kong": "hong kong time",
    "Asia/Shanghai": "china time, beijing time",
    "Asia/Tokyo": "japan time, tokyo time",
    "Australia/Sydney": "sydney time",
}
