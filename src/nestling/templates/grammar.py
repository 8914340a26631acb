"""What a template is made of. Parts compare by identity, since one rule may stand in thousands of places."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

Value = str | int | float
BuiltIn = Literal[
    "words", "number", "digits", "ordinal", "date", "time", "duration", "money", "person", "city", "country"
]

MULTIPLIER = "multiplier"  # the choice, on a slot, of what its number is multiplied by


@dataclass(frozen=True, slots=True, eq=False)
class Group:
    """All of its items in order, any one of them, or all in any order."""

    kind: Literal["sequence", "alternatives", "permutation"]
    items: tuple[Expression, ...]


@dataclass(frozen=True, slots=True, eq=False)
class RuleReference:
    name: str


@dataclass(frozen=True, slots=True, eq=False)
class ListReference:
    name: str
    slot: str | None  # None where its words are said and not kept
    inline: Filler | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Entry:
    """One value of a list, and the ways to say it."""

    said: Expression
    value: Value | None = None
    context: Mapping[str, object] = field(default_factory=dict)  # such as a device's domain


@dataclass(frozen=True, slots=True)
class NumberRange:
    numbers: range
    fractions: tuple[float, ...] = ()
    multiplier: float = 1
    in_digits: bool = True
    in_words: bool = True
    language: str | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Filler:
    """What a list holds. With a built-in kind it is open, and its entries are only examples."""

    entries: tuple[Entry, ...] = ()
    numbers: NumberRange | None = None
    built_in: BuiltIn | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Slot:
    """A list reference that has found its list, with only the entries that suit its template."""

    name: str | None
    filler: Filler
    stand_in: Expression | None = None  # how its built-in kind is said, unless that is any words


Expression = str | Group | RuleReference | ListReference | Slot


@dataclass(frozen=True, eq=False)
class Definitions:
    """The rules and lists of a block, a file or a folder."""

    rules: dict[str, Expression] = field(default_factory=dict)
    lists: dict[str, Filler] = field(default_factory=dict)
    skip_words: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Template:
    """A template that refers to nothing any more, so that sentences can be drawn from it."""

    intent: str
    expression: Expression
    fixed_slots: Mapping[str, Value] = field(default_factory=dict)
    skip_words: tuple[str, ...] = ()
    language: str = "en"


def parts_of(expressions: Iterable[Expression]) -> Iterator[Expression]:
    """These expressions and all inside them, each once. A list's entries are not looked into."""
    waiting, seen = list(expressions)[::-1], set[Expression]()
    while waiting:
        if (part := waiting.pop()) not in seen:
            seen.add(part)
            yield part
            waiting += reversed(part.items) if isinstance(part, Group) else ()


def slots_of(templates: Iterable[Template]) -> list[Slot]:
    parts = parts_of(template.expression for template in templates)
    return [part for part in parts if isinstance(part, Slot) and part.name is not None]


def multiplied(number: float, multiplier: float) -> float:
    """
    >>> multiplied(10, -1.0), multiplied(7, 0.01)
    (-10, 0.07)
    """
    product = round(number * multiplier, 9)
    return int(product) if product == int(product) else product
