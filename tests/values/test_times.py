"""Days, moments and periods. Tables give local times without their year, zone and zeros."""

import json
import re
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.values import shares, split_gold
from nestling import resolve
from nestling.settings import VALUE_TYPES
from nestling.values.conventions import Conventions
from nestling.values.resolving import value_of

OSLO = ZoneInfo("Europe/Oslo")
WEDNESDAY = datetime(2026, 6, 10, 15, 20, tzinfo=OSLO)
BEFORE_SUMMER_TIME = datetime(2026, 3, 28, 23, 30, tzinfo=OSLO)  # a Saturday


def short(value):
    if isinstance(value, dict):
        return " to ".join(dict.fromkeys(short(end) or "open" for end in value.values()))
    return value and re.sub(r"^2026-|(T00:00)?:00\+0[12]:00$", "", value).replace("T", " ")


DAYS_AND_MOMENTS = {
    "Wednesday": "06-17",
    "Wednesday at 9am": "06-17 09:00",
    "Wednesday at 5pm": "06-10 17:00",
    "this Wednesday": "06-10",
    "next Saturday": "06-20",
    "last Monday": "06-08",
    "the Friday after next": "06-26",
    "two days after next Monday": "06-17",
    "a week on Friday": "06-19",
    "Friday in two weeks": "06-26",
    "Sunday last week": "06-07",
    "the day before yesterday": "06-08",
    "3 months ago": "03-10",
    "in 0 days": "06-10",
    "the 31st": "07-31",
    "Sat. 6/13": "06-13",
    "Friday the 5th": "06-05",
    "5-Jul-26": "07-05",
    "13/02/2027": "2027-02-13",
    "March 3rd twenty twenty-seven": "2027-03-03",
    "the last Friday of the month": "06-26",
    "first day of next year": "2027-01-01",
    "the Monday after Easter": "2027-03-29",
    "Thanksgiving": "11-26",
    "St. Patrick’s Day 2025": "2025-03-17",
    "half past six tomorrow evening": "06-11 18:30",
    "ten to six pm": "06-10 17:50",
    "quarter to twelve in the morning": "06-11 11:45",
    "six oh five p . m .": "06-10 18:05",
    "oh eight hundred": "06-11 08:00",
    "12 in the evening": "06-11",
    "Friday at midnight": "06-13",
    "tonight at 2": "06-11 02:00",
    "last night at 11": "06-09 23:00",
    "in an hour and a half": "06-10 16:50",
    "two hours before 5pm on Friday": "06-12 15:00",
    "same time next week": "06-17 15:20",
    "5pm EST": "06-11",
    "5 pm Pacific time": "06-11 02:00",
    "10:00 GMT+5:30 tomorrow": "06-11 06:30",
    "2026-07-01T10:30:00Z": "07-01 12:30",
}
# What `datetime` refuses, as a guess or as a range.
PERIODS = {
    "at 9": "06-10 21:00",
    "half six": "06-10 18:30",
    "25 to 4": "06-10 15:35",
    "01/02/2027": "2027-01-02 to 2027-01-03",
    "1.7.2026": "07-01 to 07-02",
    "tonight": "06-10 18:00 to 06-11",
    "early tomorrow morning": "06-11 06:00 to 06-11 09:00",
    "the night before Christmas": "12-24 18:00 to 12-25",
    "later today": "06-10 15:20 to 06-11",
    "next week": "06-15 to 06-22",
    "the week after next": "06-22 to 06-29",
    "the week after next Friday": "06-22 to 06-29",
    "the week of July 8": "07-06 to 07-13",
    "this weekend": "06-13 to 06-15",
    "Labor Day weekend": "09-05 to 09-08",
    "mid-July": "07-11 to 07-21",
    "June last year": "2025-06-01 to 2025-07-01",
    "the second half of June": "06-16 to 07-01",
    "March after next": "2028-03-01 to 2028-04-01",
    "from 5pm on": "06-10 17:00 to open",
    "the first half of next year": "2027-01-01 to 2027-07-01",
    "from 3 to 4 on July 20": "07-20 03:00 to 07-20 04:00",
    "from 3 to 4 of July 20": "07-20 03:00 to 07-20 04:00",
    "Q3": "07-01 to 10-01",
    "2030": "2030-01-01 to 2031-01-01",
    "the past two weeks": "05-27 15:20 to 06-10 15:20",
    "within an hour": "06-10 15:20 to 06-10 16:20",
    "5 to 6pm": "06-10 17:00 to 06-10 18:00",
    "3-4pm": "06-10 15:00 to 06-10 16:00",
    "tomorrow 9-5": "06-11 09:00 to 06-11 17:00",
    "10pm to 2am on Friday": "06-12 22:00 to 06-13 02:00",
    "Mon-Wed next week": "06-15 to 06-18",
    "June 5-7, 2027": "2027-06-05 to 2027-06-08",
    "Dec 28 to Jan 3": "12-28 to 2027-01-04",
    "Saturday and Sunday": "06-13 to 06-15",
    "for 3 days from Monday": "06-15 to 06-18",
    "by Friday": "open to 06-13",
    "before Friday": "open to 06-12",
    "after next week": "06-22 to open",
    "since Monday": "06-08 to open",
    "5pm or later": "06-10 17:00 to open",
    "Friday after 5pm": "06-12 17:00 to 06-13",
}
NEITHER = """every Monday|Mondays|Monday and Friday|9am and 5pm|5pm or 6pm|not tomorrow|Friday April 6
February 30|13pm|5:75 pm|maybe 5|at|Friday after school|tomorrow, June 12|next week at 9am|in 10|17|10 day
14:00 in the morning|day 5|in the coming days|next few days|in 2-3 days|10 minutes|summer|July 5 to 10 pm
at 7am for five days|6:30am Monday to Friday|7am from Monday to Friday
3 May 2027 - 9:15pm|in 9999999 years"""


def test_a_day_or_a_moment_is_a_datetime_and_starts_its_period():
    assert {
        text: short(resolve(text, "datetime", now=WEDNESDAY)) for text in DAYS_AND_MOMENTS
    } == DAYS_AND_MOMENTS
    starts = {text: short(resolve(text, "period", now=WEDNESDAY)["from"]) for text in DAYS_AND_MOMENTS}
    assert starts == DAYS_AND_MOMENTS


def test_a_range_or_a_guess_is_only_a_period():
    assert {text: short(resolve(text, "period", now=WEDNESDAY)) for text in PERIODS} == PERIODS
    assert [text for text in PERIODS if resolve(text, "datetime", now=WEDNESDAY)] == []


@pytest.mark.parametrize("type_name", ["datetime", "period"])
def test_a_doubtful_text_has_no_value(type_name):
    assert [text for text in re.split("[|\n]", NEITHER) if resolve(text, type_name, now=WEDNESDAY)] == []


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("next Tuesday", "2026-03-31"),
        ("June the fifth", "2026-06-05"),
        ("tomorrow at 5pm", "2026-03-29T17:00:00+02:00"),
        ("Monday at seven in the evening", "2026-03-30T19:00:00+02:00"),
        ("at 17:45", "2026-03-29T17:45:00+02:00"),
        ("on 5 June at 14:00", "2026-06-05T14:00:00+02:00"),
        ("Monday at 00:15", "2026-03-30T00:15:00+02:00"),
        ("Tomorrow.", "2026-03-29"),
        ("March 28", "2026-03-28"),
        ("the 3rd of March", "2027-03-03"),
        ("in two weeks", "2026-04-11"),
        ("Monday, April 6 at 5.30 p.m.", "2026-04-06T17:30:00+02:00"),
        ("at 9am on Friday", "2026-04-03T09:00:00+02:00"),
        ("12am", "2026-03-29T00:00:00+01:00"),
        ("in 1.5 hours", "2026-03-29T01:00:00+01:00"),
        ("tonight at 8", "2026-03-28T20:00:00+01:00"),
        ("now", "2026-03-28T23:30:00+01:00"),
        ("noon", "2026-03-29T12:00:00+02:00"),
        ("in five hours", "2026-03-29T05:30:00+02:00"),
        ("in 24 hours", "2026-03-30T00:30:00+02:00"),
        ("this time tomorrow", "2026-03-29T23:30:00+02:00"),
        ("Sunday at 2:30am", None),  # skipped
        ("October 25 at 2:30am", None),  # comes twice
    ],
)
def test_a_datetime_has_its_form_across_a_change_of_the_clocks(text, value):
    assert resolve(text, "datetime", now=BEFORE_SUMMER_TIME) == value


def test_a_period_has_the_true_edges_across_a_change_of_the_clocks():
    def edges(text, now=BEFORE_SUMMER_TIME):
        value = resolve(text, "period", now=now)
        return value and tuple(value.values())

    assert edges("tomorrow") == ("2026-03-29T00:00:00+01:00", "2026-03-30T00:00:00+02:00")
    assert edges("tomorrow from 1am to 2:30am") == ("2026-03-29T01:00:00+01:00", "2026-03-29T03:30:00+02:00")
    assert edges("tomorrow at 2:30am") is None
    autumn = datetime(2026, 10, 25, 2, 45, tzinfo=OSLO)
    assert edges("the next half hour", autumn) == ("2026-10-25T02:45:00+02:00", "2026-10-25T02:15:00+01:00")
    assert edges("an hour from now", autumn) == ("2026-10-25T02:45:00+01:00",) * 2
    no_midnight = datetime(2026, 3, 7, 12, tzinfo=ZoneInfo("America/Havana"))
    assert edges("tomorrow", no_midnight)[0] == "2026-03-08T01:00:00-04:00"


@pytest.mark.parametrize(
    ("now", "text", "value"),
    [
        ("2027-01-31", "in a month", "2027-02-28"),
        ("2028-01-31", "in a month", "2028-02-29"),
        ("2028-02-29", "a year ago", "2027-02-28"),
        ("2027-01-31", "the 30th", "2027-03-30"),
        ("2027-01-31", "the 30th of next month", None),
        ("2096-03-01", "29 February", "2104-02-29"),
        ("2026-06-01", "29 February 2027", None),
        ("2026-06-01", "the last day of February 2028", "2028-02-29"),
        ("2026-06-01T01:00", "tonight at 2", "2026-06-01T02:00:00+00:00"),
    ],
)
def test_the_ends_of_days_and_months(now, text, value):
    assert resolve(text, "datetime", now=datetime.fromisoformat(now), zone="UTC") == value


@pytest.mark.parametrize(
    ("conventions", "text", "value"),
    [
        ({"past": True}, "Friday", "06-05 to 06-06"),
        ({"past": True}, "Wednesday", "06-03 to 06-04"),
        ({"past": True}, "5pm", "06-09 17:00"),
        ({"past": True}, "at 9", "06-10 09:00"),
        ({"past": True}, "Christmas", "2025-12-25 to 2025-12-26"),
        ({"past": True}, "November to January", "2025-11-01 to 02-01"),
        ({"past": True}, "13/1/30", "1930-01-13 to 1930-01-14"),
        ({"past": True}, "next Friday", "06-19 to 06-20"),
        ({"day_first": True}, "1/7", "07-01 to 07-02"),
        ({"day_first": True}, "7/13", "07-13 to 07-14"),
        ({"day_first": False}, "7.1.2026", "07-01 to 07-02"),
    ],
)
def test_a_slot_settles_what_is_open(conventions, text, value):
    assert short(value_of("period", text, WEDNESDAY, Conventions(**conventions))) == value


@given(st.integers(0, 23), st.sampled_from([*range(1, 10), *range(13, 24)]))
def test_a_time_on_the_24_hour_clock_is_the_next_such_time(present, hour):
    day = 5 if hour >= present else 6
    now = datetime(2026, 6, 5, present, 10, tzinfo=UTC)
    assert resolve(f"at {hour:02}:15", "datetime", now=now) == f"2026-06-0{day}T{hour:02}:15:00+00:00"


@given(
    st.datetimes(datetime(1990, 1, 1), datetime(2080, 1, 1)),
    st.sampled_from(["%A, %B %d, %Y", "%d %b %Y", "%Y-%m-%d", "the %dth of %B %Y", "%a %d-%b-%Y"]),
    st.sampled_from(["%I:%M %p", "%I.%M%p", "%H%M hours", "%I %M %p"]),
    st.sampled_from(["{day} at {time}", "{time} on {day}", "around {time}, {day}"]),
)
def test_a_moment_written_out_resolves_to_itself(moment, day, time, order):
    text = order.format(day=moment.strftime(day), time=moment.strftime(time))
    assert resolve(text, "datetime", zone="UTC") == f"{moment:%Y-%m-%dT%H:%M}:00+00:00"


@given(st.dates(date(2020, 1, 1), date(2040, 1, 1)), st.integers(1, 300), st.integers(1, 60))
def test_days_ahead_resolve_to_themselves(today, ahead, length):
    now = datetime(today.year, today.month, today.day, 12, tzinfo=OSLO)
    first, last = today + timedelta(ahead), today + timedelta(ahead + length)
    for text in (f"in {ahead} days", f"{first:%B} {first.day}", f"{ahead + 1} days after yesterday"):
        assert resolve(text, "datetime", now=now) == first.isoformat()
    period = resolve(f"from {first:%d %B} to {last:%d %B}", "period", now=now)
    assert (period["from"][:10], period["to"][:10]) == (str(first), str(last + timedelta(1)))


WORDS = sorted({word for text in (*DAYS_AND_MOMENTS, *PERIODS) for word in text.split()} | set("0$°½/-:.,'"))


@settings(max_examples=200)
@given(
    st.lists(st.sampled_from(WORDS), max_size=8).map(" ".join) | st.text("0123456789:/- .,apmh٣²①İ\0\n"),
    st.sampled_from([WEDNESDAY, datetime(1, 1, 2, tzinfo=UTC), datetime(9999, 12, 30, tzinfo=UTC)]),
)
def test_any_text_resolves_to_json_or_nothing(text, now):
    values = {name: resolve(text, name, now=now) for name in VALUE_TYPES}
    json.dumps(values, allow_nan=False)
    if values["period"] and None not in values["period"].values():
        start, end = map(datetime.fromisoformat, values["period"].values())
        assert start <= end


@pytest.mark.parametrize("name", ["recognizers", "nlupp"])
def test_the_gold_is_resolved(name, shared):
    found = shares(split_gold(shared / "data" / "values" / f"{name}.jsonl")[0])
    assert found["right"] > 0.98 and found["wrong"] < 0.005
