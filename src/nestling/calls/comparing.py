"""When two calls are the same: whatever their order, case and spacing, and with defaults filled in."""

import re
from collections import Counter
from collections.abc import Container, Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from datetime import datetime, time, timedelta
from typing import Any

from nestling.calls.answers import Call
from nestling.calls.tools import Parameter, Tool

_DATE_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:")
_TIME = re.compile(r"\d\d:\d\d")
_DURATION = re.compile(
    r"P(?=T?\d)(?:#W)?(?:#D)?(?:T(?:#H)?(?:#M)?(?:#S)?)?".replace("#", r"(\d++(?:\.\d++)?)")
)
_DURATION_UNITS = ("weeks", "days", "hours", "minutes", "seconds")

ArgumentPath = tuple[str, ...]  # a function's name, and then those of parameters, outermost first


def with_defaults(call: Call, tools: Iterable[Tool]) -> Call:
    """The call with a default for each argument that is absent or null, at every depth."""
    tool = next((tool for tool in tools if tool.name == call.name), None)
    return call if tool is None else replace(call, arguments=_filled(call.arguments, tool))


def _filled(value: Any, parameter: Parameter) -> Any:
    if isinstance(value, list):
        return [_filled(item, parameter) for item in value]
    if not isinstance(value, dict):
        return value
    filled = dict(value)
    for own in parameter.parameters:
        if own.default is not None and filled.get(own.name) is None:
            filled[own.name] = deepcopy(own.default)
        if own.name in filled:
            filled[own.name] = _filled(filled[own.name], own)
    return filled


def array_paths(calls: Iterable[Call]) -> set[ArgumentPath]:
    return {path for call in calls for path in _array_paths(call.arguments, (call.name,))}


def _array_paths(value: Any, path: ArgumentPath) -> Iterator[ArgumentPath]:
    if isinstance(value, list):
        yield path
        for item in value:
            yield from _array_paths(item, path)
    elif isinstance(value, dict):
        for name, own in value.items():
            yield from _array_paths(own, (*path, name))


def with_arrays(call: Call, paths: Container[ArgumentPath]) -> Call:
    """The call with an array of one in place of each single value at these paths."""

    def shaped(value: Any, path: ArgumentPath) -> Any:
        items = [
            {name: shaped(own, (*path, name)) for name, own in item.items()}
            if isinstance(item, dict)
            else item
            for item in (value if isinstance(value, list) else [value])
        ]
        return items if isinstance(value, list) or path in paths else items[0]

    return replace(call, arguments=shaped(call.arguments, (call.name,)))


def same_calls(wanted: Iterable[Call], got: Iterable[Call]) -> bool:
    return Counter(map(call_key, wanted)) == Counter(map(call_key, got))


def call_key(call: Call) -> Hashable:
    return call.name, value_key(call.arguments)


def said(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Without those that are null or an empty list."""
    return {name: value for name, value in arguments.items() if value not in (None, [], ())}


def value_key(value: Any) -> Hashable:
    """Equal for the values that count as the same."""
    if isinstance(value, Mapping):
        return "object", frozenset((name, value_key(own)) for name, own in said(value).items())
    if isinstance(value, list | tuple):
        return "array", frozenset(Counter(map(value_key, value)).items())
    if isinstance(value, str):
        return _string_key(value.strip())
    return isinstance(value, bool), value


def _string_key(text: str) -> Hashable:
    with suppress(ValueError, OverflowError):
        if _DATE_TIME.match(text):
            return datetime.fromisoformat(text)
        if _TIME.match(text):
            return time.fromisoformat(text)
        if duration := _DURATION.fullmatch(text):
            return timedelta(**dict(zip(_DURATION_UNITS, map(float, duration.groups("0")), strict=True)))
    return "".join(text.split()).casefold()
