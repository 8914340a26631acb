"""One list of a file of templates: its values, its range, or what stands in for it."""

import re
from typing import Any, get_args

from nestling.dataset import ListedValue
from nestling.formats.collector import Collector
from nestling.formats.documents import plain
from nestling.formats.findings import Fault
from nestling.formats.records import Record, at_line
from nestling.formats.templates.syntax import checked_range, template_of
from nestling.formats.value_lists import listed_values
from nestling.templates.grammar import BuiltIn, Entry, Expression, Filler, Group, NumberRange, Value

_LIST_KEYS = ("values", "range", "wildcard", "type")
# A range's `type` is its unit, which has no bearing on what is drawn.
_RANGE_KEYS = ("from", "to", "step", "fractions", "multiplier", "digits", "words", "words_language", "type")
_FRACTIONS = {None: (), "halves": (0.5,), "tenths": tuple(tenth / 10 for tenth in range(1, 10))}
_SYNTAX = re.compile(r"[][(){}<>|]")
_SHORT_SYNTAX = re.compile(r"[\[{<|]")  # in the short form, `Lamp (left)` is a name
_RANGE_SHAPE = "write a range as {range: {from: 1, to: 100}}"


def read_list(lists: Record, name: str, out: Collector) -> Filler:
    own = lists[name]
    if isinstance(own, list):
        return Filler(tuple(entry for item in own for entry in _short_entries(item, name, lists.line, out)))
    if not isinstance(own, Record):
        raise Fault(
            f"write a list as [hall, den], or with synonyms as {{hall: [lobby]}}; {_RANGE_SHAPE}", name
        )
    if joined := next((key for key in own if ":" in key and own[key] is None), None):
        raise Fault("YAML needs a space after a key's colon; add it", joined)
    if _holds_synonyms(own):
        return Filler(tuple(_short_entries(own, name, own.line, out)))
    if "from" in own or not isinstance(own.get("range"), Record | None):
        raise Fault(_RANGE_SHAPE, name)
    out.skip_others(own, *_LIST_KEYS)
    out.skip_others(own.record("range"), *_RANGE_KEYS)
    built_in = own.get("type", "words" if is_true(own, "wildcard", False) else None)
    if built_in not in (None, *get_args(BuiltIn)):
        raise Fault(f"a list's type must be one of {', '.join(get_args(BuiltIn))}", built_in)
    entries = tuple(_entry(written, name, out) for written in own.sequence("values"))
    return Filler(entries, _numbers(own.record("range")) if "range" in own else None, built_in)


def entry_of(listed: ListedValue) -> Entry:
    """Every sign in it is text."""
    return _said_as([str(listed.value).replace("_", " "), *listed.synonyms], listed.value)


def value_of(written: Any, name: str) -> Value:
    if not isinstance(written, str | int | float):
        raise Fault("a slot's value must be one text, number, true or false", f"{name}: {written}")
    value: Value = plain(written)
    return value


def optional_value(written: Any, name: str, out: Collector) -> Value | None:
    """Home Assistant also takes a list here, such as several classes of device."""
    values = written if isinstance(written, list) else [] if written is None else [written]
    if values[1:]:
        out.warn(
            "a slot is given several values at once, which are not learnt; give it one", f"{name}: {values}"
        )
    return value_of(values[0], name) if len(values) == 1 else None


def is_true(record: Record, key: str, default: bool) -> bool:
    """Home Assistant's YAML also takes yes, no, on and off."""
    written = str(record.get(key, default)).lower()
    if written not in ("true", "yes", "on", "false", "no", "off"):
        raise Fault(f"'{key}' must be true or false", record[key], record.line)
    return written in ("true", "yes", "on")


def _holds_synonyms(own: Record) -> bool:
    """Or else its keys describe the list. A value may well be called `range`, as in `range: [cooker]`."""

    def are_words(key: str) -> bool:
        return isinstance(own[key], list | None) and all(isinstance(item, str) for item in own[key] or ())

    telling = own.keys() & {*_LIST_KEYS, *(["from"] if "to" in own else [])}
    return not isinstance(own.get("values"), list) and all(map(are_words, telling))


def _short_entries(written: Any, name: str, line: int, out: Collector) -> list[Entry]:
    """Those of a value, or of values with their synonyms."""
    if isinstance(written, Record) and isinstance(written.get("in"), str) and "out" in written:
        return [_entry(written, name, out)]
    as_list = at_line(line, **{name: written if isinstance(written, Record) else [written]})
    return [_with_templates(listed) for listed in listed_values(as_list, name)]


def _with_templates(listed: ListedValue) -> Entry:
    synonyms = [template_of(own) if _SHORT_SYNTAX.search(own) else own for own in listed.synonyms]
    if _SHORT_SYNTAX.search(text := str(listed.value)):
        return _said_as([template_of(text), *synonyms], None)
    return _said_as([text.replace("_", " "), *synonyms], listed.value)


def _said_as(ways: list[Expression], value: Value | None) -> Entry:
    return Entry(Group("alternatives", tuple(ways)) if ways[1:] else ways[0], value)


def _entry(written: Any, name: str, out: Collector) -> Entry:
    if not isinstance(written, Record):
        value = value_of(written, name)
        return Entry(template_of(value)) if _SYNTAX.search(str(value)) else Entry(str(value), value)
    if "in" not in written:
        raise Fault("a list's value needs 'in', the words that say it", name, written.line)
    return Entry(
        template_of(written["in"]),
        optional_value(written.get("out"), name, out),
        plain(written.record("context")),
    )


def _numbers(written: Record) -> NumberRange:
    step = written.integer("step") if "step" in written else 1
    fractions, multiplier = written.optional_name("fractions"), plain(written.get("multiplier", 1))
    if fractions not in _FRACTIONS:
        raise Fault("a range's fractions must be 'halves' or 'tenths'", fractions)
    if type(multiplier) not in (int, float) or abs(multiplier) > 1e12:
        raise Fault("a range's multiplier must be a number, of at most twelve digits", multiplier)
    return NumberRange(
        checked_range(written.integer("from"), written.integer("to"), step),
        _FRACTIONS[fractions],
        multiplier,
        in_digits=is_true(written, "digits", True),
        in_words=is_true(written, "words", True),
        language=written.optional_name("words_language"),
    )
