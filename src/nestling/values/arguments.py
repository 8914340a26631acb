"""The value that some words give a tool's parameter, in the form that its schema and examples have."""

import re
from datetime import UTC, datetime, timedelta
from typing import Any

from nestling.calls.names import spoken
from nestling.calls.tools import Parameter
from nestling.values.conventions import Conventions, is_english
from nestling.values.resolving import value_of

_SECONDS_IN = {
    "millisecond": 0.001,
    "ms": 0.001,
    "second": 1,
    "sec": 1,
    "minute": 60,
    "min": 60,
    "hour": 3600,
}
_SECONDS_IN |= {"day": 86_400, "week": 604_800}
_OFFSET = re.compile(r"(Z|[+-]\d\d:?\d\d)$")


def argument_of(parameter: Parameter, text: str, now: datetime, conventions: Conventions) -> Any:
    """None where the words name no such value."""
    if parameter.type in ("integer", "number", "enum"):
        return _number(parameter, text, now, conventions)
    if parameter.type == "duration":
        seconds = value_of("duration", text, now, conventions)
        return None if seconds is None else _iso_duration(seconds)
    found = value_of("datetime", text, now, conventions)
    if found is None and parameter.type == "date":
        return _day_of_part(value_of("period", text, now, conventions))
    if found is None or (parameter.type == "date") == ("T" in found):
        return None
    return found if parameter.type == "date" else _like_examples(datetime.fromisoformat(found), parameter)


def _day_of_part(period: dict[str, Any] | None) -> str | None:
    """Of "tonight", or of "tomorrow morning"."""
    if not period or not period["from"] or not period["to"]:
        return None
    start, end = (datetime.fromisoformat(period[edge]) for edge in ("from", "to"))
    return start.date().isoformat() if timedelta(0) < end - start < timedelta(hours=20) else None


def _number(parameter: Parameter, text: str, now: datetime, conventions: Conventions) -> int | float | None:
    if text.casefold() in ("a", "an") and parameter.type == "integer" and parameter.default != 1:
        return 1 if is_english(conventions.language) else None
    number = value_of("number", text, now, conventions)
    if number is None:
        number = value_of("ordinal", text, now, conventions)
    if number is None and (unit := _seconds_in_unit(parameter)):
        seconds = value_of("duration", text, now, conventions)
        number = None if seconds is None else seconds / unit
    return None if number is None else int(number) if number == int(number) else float(number)


def _seconds_in_unit(parameter: Parameter) -> float | None:
    """`minutes` is 90 for "an hour and a half". The name tells the unit, or else the description."""
    words = re.findall("[a-z]+", f"{spoken(parameter.name)} {parameter.description.casefold()}")
    units = (_SECONDS_IN.get(word, _SECONDS_IN.get(word.removesuffix("s"))) for word in words)
    return next(filter(None, units), None)


def _iso_duration(seconds: float) -> str:
    minutes, seconds = divmod(seconds, 60)
    hours, minutes = divmod(int(minutes), 60)
    days, hours = divmod(hours, 24)
    clock = "".join(
        f"{count:g}{unit}" for count, unit in ((hours, "H"), (minutes, "M"), (seconds, "S")) if count
    )
    return f"P{days}D" + f"T{clock}" * bool(clock) if days else f"PT{clock or '0S'}"


def _like_examples(moment: datetime, parameter: Parameter) -> str:
    """With seconds and an offset, as JSON Schema has it, unless the user's own calls leave them out."""
    example = parameter.example or "00:00:00+00:00"
    bare = _OFFSET.sub("", example)
    if example.endswith("Z"):
        moment = moment.astimezone(UTC)
    written = (moment if bare != example else moment.replace(tzinfo=None)).isoformat(
        " " if " " in example else "T", "seconds" if bare.count(":") > 1 or moment.second else "minutes"
    )
    written = written.replace("+00:00", "Z") if example.endswith("Z") else written
    return written[len("2026-01-01T") :] if parameter.type == "time" else written
