"""A parameter as JSON Schema again, and what in a call or a value breaks it."""

import math
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date, datetime, time
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

from nestling.calls.answers import Call
from nestling.calls.tools import Parameter, Tool
from nestling.errors import nearest
from nestling.patterns import find_in_time

_DURATION = re.compile(r"-?P(?!$)(#Y)?(#M)?(#W)?(#D)?(T(?!$)(#H)?(#M)?(#S)?)?".replace("#", r"\d++(\.\d++)?"))
# The zone and the seconds may be left out, as they mostly are in logs, though RFC 3339 asks for both.
_FORMATS: dict[str, Any] = {
    "date": lambda text: re.fullmatch(r"\d{4}-\d\d-\d\d", text) and date.fromisoformat(text),
    "time": lambda text: re.match(r"\d\d:\d\d", text) and time.fromisoformat(text),
    "date-time": lambda text: re.match(r"\d{4}-\d\d-\d\d[T ]\d\d:", text) and datetime.fromisoformat(text),
    "duration": _DURATION.fullmatch,
}
_BREAKS_SCHEMA = "an argument breaks its tool's schema; correct one of them"


class Violation(NamedTuple):
    message: str  # the same for all of its kind
    detail: str


def json_schema(parameter: Parameter) -> dict[str, Any]:
    """The schema of a parameter's value, or of a tool's arguments. An unlearnable one may be anything."""
    schema = {} if parameter.unlearnable else _learnable_schema(parameter)
    if parameter.description:
        schema["description"] = parameter.description
    if parameter.has_default:
        schema["default"] = parameter.default
    return schema


def _learnable_schema(parameter: Parameter) -> dict[str, Any]:
    schema = _item_schema(parameter) | parameter.bounds
    if parameter.is_array:
        schema = {"type": "array", "items": schema}
        if parameter.min_items:
            schema["minItems"] = parameter.min_items
        if parameter.max_items is not None:
            schema["maxItems"] = parameter.max_items
        if parameter.unique_items:
            schema["uniqueItems"] = True
    if parameter.nullable and "enum" in schema:
        schema["enum"].append(None)
    elif parameter.nullable:
        schema["type"] = [schema["type"], "null"]
    return schema


def _item_schema(parameter: Parameter) -> dict[str, Any]:
    if parameter.type == "enum":
        return {"enum": list(parameter.enum)}
    if parameter.type in _FORMATS:
        return {"type": "string", "format": parameter.type}
    if parameter.type != "object":
        return {"type": parameter.type}
    return {
        "type": "object",
        "properties": {own.name: json_schema(own) for own in parameter.parameters},
        "required": sorted(own.name for own in parameter.parameters if own.required),
        "additionalProperties": False,
    }


def fits(value: object, parameter: Parameter) -> bool:
    return bool(_validator(parameter).is_valid(value))


class CallValidator:
    """Holds calls to the schemas of some tools."""

    def __init__(self, tools: Iterable[Tool]) -> None:
        self._tools = {tool.name: tool for tool in tools}
        self._validators = cache(lambda name: _validator(self._tools[name]))

    def violations(self, call: Call) -> list[Violation]:
        """A required argument may be left out if `missing` names it; one of an object, as `object.name`."""
        if call.name not in self._tools:
            message = "a call names no known tool; correct the name, or add the tool"
            return [Violation(message, call.name + _hint(call.name, self._tools))]
        excused = {re.sub(r"\[\d*\]", "", name) for name in call.missing}
        errors = self._validators(call.name).iter_errors(call.arguments)
        return list(dict.fromkeys(found for error in errors for found in _explain(call.name, error, excused)))


def _explain(tool: str, error: Any, excused: set[str]) -> Iterator[Violation]:
    path = [step for step in error.absolute_path if isinstance(step, str)]
    if error.validator == "additionalProperties":
        message = "an argument is no parameter of its tool; correct the name, or add the parameter"
        known = error.schema["properties"]
        for name in error.instance:
            if name not in known:
                yield Violation(message, ".".join([tool, *path, name]) + _hint(name, known))
    elif error.validator == "required":
        message = 'a call lacks a required argument; add it, or name it in the call\'s "missing"'
        for name in error.validator_value:
            if name not in error.instance and ".".join([*path, name]) not in excused:
                yield Violation(message, ".".join([tool, *path, name]))
    elif error.validator == "enum":
        hint = _hint(str(error.instance), map(str, error.validator_value))
        message = "an argument is none of its enum's values; correct it, or add the value"
        yield Violation(message, f"{'.'.join([tool, *path])}: {error.instance!r}{hint}")
    else:
        yield Violation(_BREAKS_SCHEMA, f"{'.'.join([tool, *path])}: {error.message}")


def _hint(word: str, choices: Iterable[str]) -> str:
    known = [choice for choice in choices if choice != word]
    return f"; is it {nearest(word[:100], known)}?" if known else ""


def _validator(parameter: Parameter) -> Any:
    return _validator_class()(json_schema(parameter))


@cache
def _validator_class() -> Any:
    from jsonschema import Draft202012Validator, ValidationError, validators

    def keyword(kind: str, holds: Any, complaint: str) -> Any:
        def check(validator: Any, wanted: Any, value: Any, _: Any) -> Iterator[Any]:
            if validator.is_type(value, kind) and not holds(value, wanted):
                yield ValidationError(f"{value!r} {complaint} {wanted}")

        return check

    # The library's own have no time limit, find 0.3 no multiple of 0.1, and pass over most date formats.
    own = {
        "pattern": keyword("string", _matches, "does not match"),
        "multipleOf": keyword("number", _is_multiple, "is not a multiple of"),
        "format": keyword("string", _has_format, "is not an ISO 8601"),
    }
    return validators.extend(Draft202012Validator, own)


def _matches(text: str, pattern: str) -> bool:
    import regex  # only tools with a pattern wait for it

    return bool(find_in_time(regex.compile(pattern), text))


def _is_multiple(number: float, step: float) -> bool:
    is_finite = isinstance(number, int) or math.isfinite(number)
    return is_finite and Fraction(str(number)) % Fraction(str(step)) == 0


def _has_format(text: str, name: str) -> bool:
    with suppress(ValueError):
        return bool(_FORMATS[name](text))
    return False
