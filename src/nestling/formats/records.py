"""JSON objects that know their line, and whose fields are checked as they are taken."""

from __future__ import annotations

import itertools
import json
import re
from collections.abc import Iterator
from typing import Any

from nestling.formats.findings import Fault

MAX_CONTAINERS = 5_000_000  # each takes about a hundred bytes of memory, for two of the file

_NUMBER_TYPES = (int, float, str)  # a trip through a data frame or a spreadsheet makes 5 into 5.0 or "5"
_STRING_OR_MARK = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"?|[{}\n]', re.DOTALL)


class Record(dict[str, Any]):
    """A JSON object. A field that is missing or of the wrong type is a `Fault` at its line."""

    __slots__ = ("line", "nodes")
    line: int
    nodes: dict[str, tuple[Any, Any]]  # only from YAML: those of each key and of its value

    def first_key(self, *keys: str) -> str | None:
        return next((key for key in keys if self.get(key) is not None), None)

    def _take(self, keys: tuple[str, ...], types: tuple[type, ...], wanted: str, default: Any = None) -> Any:
        key = self.first_key(*keys)
        if key is None and default is None:
            raise Fault(f'"{keys[0]}" is missing; add it, as {wanted}', line=self.line)
        if key is None:
            return default
        if type(self[key]) not in types:
            raise Fault(f'"{key}" must be {wanted}', self[key], self.line)
        return self[key]

    def text(self, *keys: str) -> str:
        """The text under the first of these keys that is there."""
        return str(self._take(keys, (str,), "text in quotes"))

    def name(self, *keys: str) -> str:
        """A label, which may be a whole number."""
        return str(self._take(keys, (str, int), "a name in quotes"))

    def optional_name(self, *keys: str) -> str | None:
        return str(self._take(keys, (str, int), "a name in quotes", "")) or None

    def integer(self, *keys: str) -> int:
        return self._whole(keys, self._take(keys, _NUMBER_TYPES, "a whole number"))

    def record(self, *keys: str) -> Record:
        found: Record = self._take(keys, (Record,), "an object", at_line(self.line))
        return found

    def sequence(self, *keys: str) -> list[Any]:
        found: list[Any] = self._take(keys, (list,), "a list", [])
        return found

    def records(self, *keys: str) -> list[Record]:
        return self._list_of(keys, (Record,), "objects")

    def names(self, *keys: str) -> list[str]:
        return [str(item) for item in self._list_of(keys, (str, int), "texts")]

    def integers(self, *keys: str) -> list[int]:
        return [self._whole(keys, item) for item in self._list_of(keys, _NUMBER_TYPES, "whole numbers")]

    def _whole(self, keys: tuple[str, ...], number: object) -> int:
        digits = str(number).removesuffix(".0")
        if not re.fullmatch(r"-?[0-9]{1,18}", digits):
            raise Fault(f'"{self.first_key(*keys)}" must be a whole number', number, self.line)
        return int(digits)

    def _list_of(self, keys: tuple[str, ...], types: tuple[type, ...], wanted: str) -> list[Any]:
        items = self.sequence(*keys)
        for item in items:
            if type(item) not in types:
                raise Fault(f'"{self.first_key(*keys)}" must be a list of {wanted}', item, self.line)
        return items


def at_line(line: int, /, **fields: Any) -> Record:
    record = Record(fields)
    record.line = line
    return record


def holds(items: object, *keys: str) -> bool:
    """Whether this is a list that starts with an object with these keys."""
    first = items[0] if isinstance(items, list) and items else None
    return isinstance(first, Record) and all(key in first for key in keys)


def parse_json(text: str, first_line: int) -> list[Record]:
    """The one object, or the list of objects, that the text holds."""
    if text.count("{") + text.count("[") > MAX_CONTAINERS:
        raise Fault(f"the JSON has more than {MAX_CONTAINERS:,} objects and lists; split it", line=first_line)
    lines = _opening_lines(text, first_line) if "\n" in text else itertools.repeat(first_line)

    def to_record(pairs: list[tuple[str, Any]]) -> Record:
        record = Record(pairs)
        record.line = next(lines)
        if len(record) < len(pairs):
            keys = sorted(key for key, _ in pairs)
            repeated = next(key for key, following in itertools.pairwise(keys) if key == following)
            raise Fault("an object has the same key twice; remove one", repeated, record.line)
        return record

    try:
        parsed = json.loads(text, object_pairs_hook=to_record)
    except json.JSONDecodeError as error:
        detail = f"{error.msg}: column {error.colno}"
        raise Fault("this is not valid JSON; mend it there", detail, first_line + error.lineno - 1) from None
    except (RecursionError, ValueError):
        raise Fault(
            "the JSON is nested too deep, or holds a number too long, to read", line=first_line
        ) from None
    items = parsed if isinstance(parsed, list) else [parsed]
    if not all(isinstance(item, Record) for item in items):
        raise Fault("expected a JSON object, {…}, for each example", text, first_line)
    return items


def _opening_lines(text: str, line: int) -> Iterator[int]:
    """The line on which each object opens, in the order in which they close, as `json` builds them."""
    opened = []
    for match in _STRING_OR_MARK.finditer(text):
        if match[0] == "\n":
            line += 1
        elif match[0] == "{":
            opened.append(line)
        elif match[0] == "}":
            yield opened.pop()
