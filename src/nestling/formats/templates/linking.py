"""Putting each template's rules and lists in the place of their names."""

from collections import ChainMap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from nestling.errors import nearest
from nestling.formats.findings import Fault, shorten
from nestling.formats.templates.syntax import MAX_NESTING, parse_template
from nestling.templates.grammar import (
    Definitions,
    Entry,
    Expression,
    Filler,
    Group,
    ListReference,
    RuleReference,
    Slot,
    parts_of,
)
from nestling.templates.stand_ins import RULES
from nestling.tree import MAX_DEPTH

MAX_SENTENCE_LENGTH = 2_000  # characters; a bracket counts as one, since it takes time too
HOME_LISTS = ("name", "area", "floor")  # Home Assistant leaves these to a home, which may lack some

_LENGTH_OF_ANY_WORDS = 30


class Context(NamedTuple):
    """For each key, such as `domain`, what an entry that has that key must have, and must not."""

    required: tuple[tuple[str, tuple[object, ...]], ...] = ()
    excluded: tuple[tuple[str, tuple[object, ...]], ...] = ()

    def suits(self, entry: Entry) -> bool:
        own = entry.context
        return all(own[key] in values for key, values in self.required if key in own) and not any(
            own[key] in values for key, values in self.excluded if key in own
        )


class _Linked(NamedTuple):
    expression: Expression
    length: int  # of its longest sentence
    depth: int


class ValueLists:
    """Those of the data's files. They may be long, so what depends on no rule is linked once for all."""

    def __init__(self, entries: Mapping[str, Sequence[Entry]]) -> None:
        self.entries = entries
        self.linked: dict[tuple[str, Filler | None, Context], _Linked | None] = {}


class Linker:
    """For the templates that share their definitions, the nearest first, and their context."""

    def __init__(self, scopes: Sequence[Definitions], listed: ValueLists, context: Context) -> None:
        self._rules = ChainMap(*(scope.rules for scope in scopes))
        self._lists = ChainMap(*(scope.lists for scope in scopes))
        self._listed, self._context = listed, context
        self._done: dict[str, _Linked | None] = {}
        self._open: list[str] = []
        self.used_lists: set[str] = set()
        self.lacking_lists: set[str] = set()  # of a home
        self.empty_lists: dict[str, None] = {}  # an ordered set

    def link(self, expression: Expression) -> Expression | None:
        """None if every sentence needs a list that has no value for it."""
        self._open.clear()
        linked = self._link(expression)
        return linked and linked.expression

    def _link(self, part: Expression) -> _Linked | None:
        linked: _Linked | None
        if isinstance(part, str):
            linked = _Linked(part, len(part), 0)
        elif isinstance(part, RuleReference):
            linked = self._once(f"<{part.name}>", lambda: self._rule(part.name))
        elif isinstance(part, ListReference):
            linked = self._slot(part)
        else:
            assert isinstance(part, Group)
            linked = self._group(part)
        if linked and (linked.length > MAX_SENTENCE_LENGTH or linked.depth >= MAX_DEPTH):
            raise Fault(
                f"a template can give a sentence of over {MAX_SENTENCE_LENGTH:,} characters, "
                f"or is nested over {MAX_DEPTH} deep with its rules; shorten it"
            )
        return linked

    def _once(self, name: str, link: Callable[[], _Linked | None]) -> _Linked | None:
        if name in self._open:
            raise endless_rule([*self._open[self._open.index(name) :], name])
        if len(self._open) == MAX_NESTING:
            raise Fault(f"rules are nested more than {MAX_NESTING} deep; flatten them", name)
        if name not in self._done:
            self._open.append(name)
            self._done[name] = link()
            self._open.pop()
        return self._done[name]

    def _rule(self, name: str) -> _Linked | None:
        if name not in self._rules:
            if name in self._lists or name in self._listed.entries:
                raise Fault("this is a list, and no rule; write it in braces", f"<{name}> for {{{name}}}")
            remedy = "define it under 'rules' or 'expansion_rules', or name its file too"
            raise Fault(f"there is no such rule; {remedy}", _with_hint(f"<{name}>", name, self._rules))
        return self._link(self._rules[name])

    def _group(self, group: Group) -> _Linked | None:
        items = [linked for item in group.items if (linked := self._link(item))]
        is_choice = group.kind == "alternatives"
        if not items if is_choice else len(items) < len(group.items):
            return None
        lengths = [item.length for item in items]
        return _Linked(
            Group(group.kind, tuple(item.expression for item in items)),
            1 + (max(lengths) if is_choice else sum(lengths)),
            1 + max((item.depth for item in items), default=0),
        )

    def _slot(self, reference: ListReference) -> _Linked | None:
        if reference.inline:
            linked = self._filled(reference.inline)
        else:
            linked = self._once(f"{{{reference.name}}}", lambda: self._list(reference.name))
        if linked is None:
            self.empty_lists[reference.name] = None
            return None
        assert isinstance(linked.expression, Slot)
        return linked._replace(expression=replace(linked.expression, name=reference.slot))

    def _list(self, name: str) -> _Linked | None:
        listed, defined = self._listed, self._lists.get(name)
        if defined is None and name not in listed.entries and name not in HOME_LISTS:
            if name in self._rules:
                raise Fault(
                    "this is a rule, and no list; write it in angle brackets", f"{{{name}}} for <{name}>"
                )
            remedy = "define it under 'lists', or name a file of value lists too"
            known = {**self._lists, **listed.entries}
            raise Fault(f"there is no such list; {remedy}", _with_hint(f"{{{name}}}", name, known))
        self.used_lists.add(name)
        if defined is None and name not in listed.entries:
            self.lacking_lists.add(name)
        if (key := (name, defined, self._context)) in listed.linked:
            return listed.linked[key]
        filler = defined or Filler()
        linked = self._filled(replace(filler, entries=(*filler.entries, *listed.entries.get(name, ()))))
        if all(isinstance(part, str | Group) for part in parts_of(own.said for own in filler.entries)):
            listed.linked[key] = linked
        return linked

    def _filled(self, filler: Filler) -> _Linked | None:
        entries, length, depth = [], _LENGTH_OF_ANY_WORDS, 0
        for entry in filter(self._context.suits, filler.entries):
            if said := self._link(entry.said):
                entries.append(
                    entry if said.expression is entry.said else replace(entry, said=said.expression)
                )
                length, depth = max(length, said.length), max(depth, said.depth)
        if not (entries or filler.numbers or filler.built_in):
            return None
        stand_in = _stand_in(filler.built_in) if filler.built_in in RULES else None
        return _Linked(Slot(None, replace(filler, entries=tuple(entries)), stand_in), length, depth + 1)


def endless_rule(circle: list[str]) -> Fault:
    return Fault("a rule refers to itself, so its sentences have no end; write it out", " uses ".join(circle))


@cache
def _stand_in(kind: str) -> Expression | None:
    rules = Definitions({name: parse_template(text) for name, text in RULES.items()})
    return Linker([rules], ValueLists({}), Context()).link(RuleReference(kind))


def _with_hint(written: str, name: str, known: Mapping[str, object]) -> str:
    return f"{written}; the nearest is {nearest(shorten(name), list(known))}" if known else written
