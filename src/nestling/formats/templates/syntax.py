"""A template's text as an expression, by hassil's parser."""

import re
from functools import lru_cache
from typing import Any

from nestling.formats.documents import plain
from nestling.formats.findings import Fault
from nestling.templates.grammar import Expression, Filler, Group, ListReference, NumberRange, RuleReference
from nestling.tree import is_one_line

MAX_TEMPLATE_LENGTH = 10_000
MAX_NESTING = 40  # of brackets, and of rules inside rules
MAX_NUMBER = 10**12

_CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}
_RANGE = re.compile(r"[0-9]{1,99}\.\.[0-9]{1,99}(,[0-9]{1,99})?")
_MEANT_AS_RANGE = re.compile(r"[-+\d\s.,…–]*\d[\s.…–-][-+\d\s.,…–]*")


def template_of(written: object) -> Expression:
    if type(written) not in (str, int, float):
        raise Fault("YAML did not read a template as text; put it in quotes", written)
    return parse_template(plain(str(written)))


@lru_cache(maxsize=2**12)
def parse_template(text: str) -> Expression:
    from hassil.parse_expression import parse_sentence
    from hassil.parser import ParseError

    if len(text) > MAX_TEMPLATE_LENGTH:
        raise Fault(f"a template is longer than {MAX_TEMPLATE_LENGTH:,} characters; make part of it a list")
    _check_brackets(text)
    try:
        return _converted(parse_sentence(" ".join(text.split())).expression)
    except (ParseError, AssertionError):
        raise Fault("a template, or a pair of its brackets, is empty; fill it or remove it", text) from None


def _check_brackets(text: str) -> None:
    """hassil's own errors name neither the bracket nor a remedy."""
    expected: list[str] = []
    for sign in re.findall(r"\\.|[][(){}<>]", text):
        if sign in _CLOSERS:
            expected.append(_CLOSERS[sign])
        elif len(sign) == 1 and (not expected or expected.pop() != sign):
            raise Fault(f"a template has a stray {sign!r}; pair it, or write '\\{sign}' for the sign", text)
        if len(expected) > MAX_NESTING:
            raise Fault(f"a template's brackets are nested more than {MAX_NESTING} deep; flatten it")
    if expected:
        raise Fault(f"a template lacks a closing {expected[-1]!r}; add it", text)


def _converted(part: Any) -> Expression:
    from hassil import expression as hassil

    if isinstance(part, hassil.TextChunk):
        return part.original_text
    if isinstance(part, hassil.RuleReference):
        return RuleReference(part.rule_name.strip())
    if isinstance(part, hassil.ListReference):
        slot, inline = checked_name(part.slot_name), None
        # hassil takes any two signs for the dots, and so reads {1-250:n} as 1 to 50.
        if _RANGE.fullmatch(part.list_name) and (bounds := part.get_inline_range()):
            inline = Filler(numbers=NumberRange(checked_range(*bounds)))
        elif _MEANT_AS_RANGE.fullmatch(part.list_name[:200]):
            remedy = "for numbers below 0 or with fractions, define a list with a 'range'"
            raise Fault(f"write a range with its slot's name, as {{1..100:level}}; {remedy}", part.list_name)
        return ListReference(part.list_name.strip(), None if part.is_capture else slot, inline)
    items = tuple(map(_converted, part.items))
    if isinstance(part, hassil.Alternative):
        return Group("alternatives", items)
    if isinstance(part, hassil.Permutation):
        return Group("permutation", items)
    return items[0] if len(items) == 1 else Group("sequence", items)


def checked_name(name: str) -> str:
    if not is_one_line(name.strip()):
        raise Fault("an intent or a slot needs a name of one line; give it one", name)
    return name.strip()


def checked_range(first: int, last: int, step: int) -> range:
    if not (-MAX_NUMBER <= first <= last <= MAX_NUMBER and step > 0):
        message = f"a range must rise, in steps above 0, and stay within {MAX_NUMBER:,}; correct it"
        raise Fault(message, f"{first}..{last},{step}".removesuffix(",1"))
    return range(first, last + 1, step)
