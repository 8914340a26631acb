"""The one type in which every format, model and output meets: the user's text, and nodes over it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from nestling.errors import InvalidTreeError
from nestling.markup import tree_html
from nestling.words import has_words

Kind = Literal["intent", "slot"]

MAX_DEPTH = 100
BRACKET_PREFIXES: dict[Kind, str] = {"intent": "IN:", "slot": "SL:"}


class Label(NamedTuple):
    """All that a model tells nodes apart by."""

    kind: Kind | None
    name: str | None
    role: str | None = None
    group: str | None = None

    @property
    def prefixed(self) -> str:
        """The name behind the prefix of its kind, as drawings show it."""
        return f"{BRACKET_PREFIXES[self.kind]}{self.name}" if self.kind else str(self)

    def __str__(self) -> str:
        """The label as the bracket form writes it."""
        if self.kind is None or self.name is None:
            return "(no intent)"
        parts = ((BRACKET_PREFIXES[self.kind], self.name), ("|role=", self.role), ("|group=", self.group))
        return "".join(
            prefix + re.sub(r"[\[\]\\| ]", r"\\\g<0>", part) for prefix, part in parts if part is not None
        )


NO_INTENT = Label(None, None)


def single_intents(label: Label) -> list[str]:
    """The intents that a root's name joins with `+`. A name such as `c++` is one."""
    if label.kind != "intent" or label.name is None:
        return []
    parts = label.name.split("+")
    return list(dict.fromkeys(parts)) if all(map(str.strip, parts)) else [label.name]


def single_labels(root: Label) -> list[Label]:
    """The root's label, or one for each intent that it joins."""
    names = single_intents(root)
    return [root._replace(name=name) for name in names] if names[1:] else [root]


@dataclass(frozen=True, slots=True)
class Tree:
    """A node and all below it. The root covers the whole text; offsets count code points, end exclusive.

    Two trees are equal when they differ at most in confidences, `out_of_scope` and alternatives.

    >>> city = Tree("Oslo", "CITY", "slot", 7, 11)
    >>> tree = Tree("fly to Oslo!", "FLY", "intent", 0, 12, (city,))
    >>> tree.find("CITY").text
    'Oslo'
    >>> print(tree)
    [IN:FLY fly to [SL:CITY Oslo ] ! ]
    """

    text: str
    label: str | None
    kind: Kind | None
    start: int
    end: int
    children: tuple[Tree, ...] = ()
    confidence: float | None = field(default=None, compare=False, kw_only=True)
    value: Any = field(default=None, hash=False, kw_only=True)
    role: str | None = field(default=None, kw_only=True)
    group: str | None = field(default=None, kw_only=True)
    out_of_scope: bool = field(default=False, compare=False, kw_only=True)
    alternatives: tuple[Tree, ...] = field(default=(), compare=False, kw_only=True)  # under other intents
    choices: dict[str, Any] = field(default_factory=dict, hash=False, kw_only=True)  # implied arguments
    intents: dict[str, float] = field(default_factory=dict, compare=False, kw_only=True)  # each one's score
    depth: int = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        text, start, end = self.text, self.start, self.end
        if start < 0 or end - start != len(text):
            raise InvalidTreeError(f"offsets {start}-{end} do not fit the text {text!r}")
        if self.confidence is not None and not 0 <= self.confidence <= 1:
            raise InvalidTreeError(f"confidence {self.confidence} is not between 0 and 1")
        try:
            _check_label(self.kind, self.label, self.role, self.group)
        except TypeError:  # a list, say, which the cache cannot hold
            _check_label.__wrapped__(self.kind, self.label, self.role, self.group)
        object.__setattr__(self, "children", tuple(self.children))
        position, depth = start, 0
        for child in self.children:
            if child.label is None:
                fault = "has no label"
            elif child.start < start or child.end > end:
                fault = "reaches outside its parent"
            elif child.start < position:
                fault = "overlaps or comes before the node listed before it"
            elif not text.startswith(child.text, child.start - start):
                fault = "is not the text at those offsets"
            elif not has_words(child.text):
                fault = "covers no word"
            else:
                position, depth = child.end, max(depth, child.depth)
                continue
            raise InvalidTreeError(f"the node {child.text!r} at {child.start}-{child.end} {fault}")
        if depth >= MAX_DEPTH:
            raise InvalidTreeError(f"nodes are nested more than {MAX_DEPTH} deep")
        object.__setattr__(self, "depth", depth + 1)

    @property
    def full_label(self) -> Label:
        """Kind, name, role and group together."""
        return Label(self.kind, self.label, self.role, self.group)

    def walk(self) -> Iterator[Tree]:
        """This node and all below it, parents first, in the order of the text."""
        waiting = [self]
        while waiting:
            node = waiting.pop()
            yield node
            waiting.extend(reversed(node.children))

    def find(self, label: str) -> Tree | None:
        """The first node with this label, or None."""
        return next((node for node in self.walk() if node.label == label), None)

    def to_dict(self) -> dict[str, Any]:
        """The native JSON form."""
        optional = {
            "confidence": self.confidence,
            "value": self.value,
            "role": self.role,
            "group": self.group,
            "choices": self.choices or None,
            "intents": self.intents or None,
            "out_of_scope": self.out_of_scope or None,
        }
        return {
            "text": self.text,
            "label": self.label,
            "kind": self.kind,
            "start": self.start,
            "end": self.end,
            **{key: value for key, value in optional.items() if value is not None},
            "children": [child.to_dict() for child in self.children],
        } | ({"alternatives": [tree.to_dict() for tree in self.alternatives]} if self.alternatives else {})

    def to_top(self) -> str:
        """The bracket form, on one line. A backslash escapes a bracket or a backslash of the text."""
        parts, position = [], 0
        for child in self.children:
            parts += [*_leaves(self.text[position : child.start - self.start]), child.to_top()]
            position = child.end - self.start
        parts += _leaves(self.text[position:])
        return " ".join(parts if self.label is None else [f"[{self.full_label}", *parts, "]"])

    def __str__(self) -> str:
        return self.to_top()

    def _repr_html_(self) -> str:
        """What a notebook draws."""
        return tree_html(self)


@lru_cache(maxsize=4096)
def _check_label(kind: Kind | None, name: str | None, role: str | None, group: str | None) -> None:
    if (kind, name, role, group) == NO_INTENT:
        return
    if kind not in BRACKET_PREFIXES:
        raise InvalidTreeError(f"the kind of {name!r} is {kind!r}, not 'intent' or 'slot'")
    for part in (name, *[part for part in (role, group) if part is not None]):
        if not isinstance(part, str) or not is_one_line(part):
            raise InvalidTreeError(f"a label, role or group must be one line of text, not {part!r}")


@lru_cache(maxsize=1024)
def is_one_line(name: str) -> bool:
    return has_words(name) and name.splitlines() == [name]


def _leaves(text: str) -> list[str]:
    return re.sub(r"[\[\]\\]", r"\\\g<0>", text).split()


class Span(NamedTuple):
    """A labelled stretch of characters that has no place in a tree yet."""

    label: Label
    start: int
    end: int
    confidence: float | None = None
    value: Any = None
    choices: Mapping[str, Any] | None = None


def in_text_order(spans: Iterable[Span]) -> tuple[Span, ...]:
    """Parents first. Spans with the same offsets keep the order given."""
    return tuple(sorted(spans, key=lambda span: (span.start, -span.end)))


def assemble(
    text: str,
    root: Label,
    spans: Iterable[Span],
    confidence: float | None = None,
    choices: Mapping[str, Any] | None = None,
) -> Tree:
    """Nest spans that do not cross. Of spans with the same offsets, the first given is the outermost."""
    return nested(text, [(root, 0, len(text), confidence, None, choices), *in_text_order(spans)])


class _Draft:
    """A tree that is not frozen yet. Filling a frozen one takes four times as long."""

    __slots__ = Tree.__slots__


def nested(text: str, spans: Sequence[tuple[Any, ...]], *, trusted: bool = False) -> Tree:
    """Each has the fields of a `Span`. The first is the root, and the others are in text order.

    `trusted` spans have sound labels and confidences, and lie on words, so only their nesting is checked.
    """
    finished: list[Tree] = []  # leftmost last
    for left in range(len(spans) - 1, -1, -1):
        node: Any = _Draft()
        label, start, end, node.confidence, node.value, choices = spans[left]
        children, depth = [], 0
        while finished and (finished[-1].start < end or not left):
            children.append(child := finished.pop())
            if child.depth > depth:
                depth = child.depth
        node.kind, node.label, node.role, node.group = label
        node.text, node.start, node.end = text[start:end], start, end
        node.children, node.depth, node.choices = tuple(children), depth + 1, {**choices} if choices else {}
        node.out_of_scope, node.alternatives, node.intents = False, (), {}
        node.__class__ = Tree
        if not trusted or (children and (children[0].start < start or children[-1].end > end)):
            node.__post_init__()
        finished.append(node)
    return finished[0]


def rounded(probability: float) -> float:
    """To four places. `round(probability, 4)` goes by way of a string."""
    return (probability * 1e4 + 0.5) // 1 / 1e4
