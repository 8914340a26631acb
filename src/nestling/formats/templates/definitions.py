"""The rules, lists and skip words of a file or of one of its blocks."""

import re
from typing import Any, get_args

from nestling.formats.collector import Collector
from nestling.formats.documents import plain
from nestling.formats.findings import Fault
from nestling.formats.records import Record
from nestling.formats.templates.sampling import entry_of
from nestling.formats.templates.syntax import checked_range, parse_template
from nestling.formats.value_lists import listed_values
from nestling.templates.grammar import BuiltIn, Definitions, Entry, Expression, Filler, NumberRange, Value

DEFINING_KEYS = ("expansion_rules", "rules", "lists", "skip_words")

_FRACTIONS = {None: (), "halves": (0.5,), "tenths": tuple(tenth / 10 for tenth in range(1, 10))}
_SYNTAX = re.compile(r"[][(){}<>|]")


def read_definitions(record: Record, out: Collector) -> Definitions:
    """A rule or list with a fault gets a stand-in, so that the templates which use it add no errors."""
    rules: dict[str, Expression] = {}
    for written in (record.record("expansion_rules"), record.record("rules")):
        for name, text in written.items():
            rules[name] = name
            with out.at(written.line):
                rules[name] = template_of(text)
    lists, written = {}, record.record("lists")
    for name, own in written.items():
        lists[name] = Filler(built_in="words")
        with out.at(own.line if isinstance(own, Record) else written.line):
            lists[name] = _filler(written, name)
    return Definitions(rules, lists, tuple(plain(record.names("skip_words"))))


def template_of(written: object) -> Expression:
    if type(written) not in (str, int, float):
        raise Fault("YAML did not read a template as text; put it in quotes", written)
    return parse_template(plain(str(written)))


def value_of(written: Any, name: str) -> Value:
    if not isinstance(written, str | int | float):
        raise Fault("a slot's value must be one text, number, true or false", f"{name}: {written}")
    value: Value = plain(written)
    return value


def _filler(lists: Record, name: str) -> Filler:
    own = lists[name]
    if not isinstance(own, Record) or not _is_described(own):
        return Filler(tuple(map(entry_of, listed_values(lists, name))))
    built_in = own.get("type", "words" if own.get("wildcard") else None)
    if built_in not in (None, *get_args(BuiltIn)):
        raise Fault(f"a list's type must be one of {', '.join(get_args(BuiltIn))}", built_in)
    entries = tuple(_entry(written, name) for written in own.sequence("values"))
    return Filler(entries, _numbers(own.record("range")) if "range" in own else None, built_in)


def _is_described(own: Record) -> bool:
    """Or else each key is a value, with its synonyms."""
    shapes = {"values": list, "range": Record, "wildcard": bool, "type": str}
    return any(isinstance(own.get(key), shape) for key, shape in shapes.items())


def _entry(written: Any, name: str) -> Entry:
    if not isinstance(written, Record):
        value = value_of(written, name)
        return Entry(template_of(value)) if _SYNTAX.search(str(value)) else Entry(str(value), value)
    if "in" not in written:
        raise Fault("a list's value needs 'in', the words that say it", name, written.line)
    given = written.get("out")
    return Entry(
        template_of(written["in"]),
        None if given is None else value_of(given, name),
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
        in_digits=written.get("digits") is not False,
        in_words=written.get("words") is not False,
        language=written.optional_name("words_language"),
    )
