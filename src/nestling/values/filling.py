"""Giving a parsed tree's slots their values."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any

from nestling.calls.answers import Answer
from nestling.calls.from_tools import calls_of
from nestling.calls.from_trees import calls_without_tools
from nestling.calls.tools import DATED_TYPES, RESOLVED_TYPES, Parameter
from nestling.decoding.gazetteer import Gazetteer
from nestling.decoding.pipeline import Pipeline
from nestling.errors import OptionError, nearest
from nestling.templates.grammar import MULTIPLIER, multiplied
from nestling.tree import Tree
from nestling.values.conventions import Conventions, conventions_of
from nestling.values.reference import reference_time
from nestling.values.widening import widen

Resolver = Callable[[str, datetime], Any]

# Only these are read through a typo. Among numbers and units, one letter too often makes another value.
_TYPES_OF_TIME = {*DATED_TYPES, "datetime", "period", "duration"}


class Values:
    """A slot's value comes from the user's function, the call's own lists, its type, or the model's lists."""

    def __init__(self, pipeline: Pipeline, resolvers: Mapping[str, Resolver]) -> None:
        slots = sorted({label.name or "" for label in pipeline.schema.labels if label.kind == "slot"})
        for label in resolvers.keys() - slots:
            hint = f"; did you mean {nearest(label, slots)!r}?" if slots else ""
            raise OptionError(f"the model has no slot {label!r} to resolve{hint}")
        self._gazetteer, self._speller = pipeline.gazetteer, pipeline.speller
        self._resolvers = dict(resolvers)
        settings = pipeline.settings.values
        types = {label: name for label, name in settings.types().items() if label not in resolvers}
        self._own_resolvers, self._settings = frozenset(resolvers), settings
        self._tools = {tool.name: tool for tool in pipeline.schema.tools}
        self._shared = pipeline.schema.shared
        self._enum_values = {
            (own.name, str(value))
            for tool in self._tools.values()
            for _, own in tool.walk()
            for value in own.enum
        }
        has_dates = any(own.type in DATED_TYPES for tool in self._tools.values() for _, own in tool.walk())
        self._needs_zone = bool(types) or has_dates
        self._reads_the_time = self._needs_zone or bool(resolvers)
        for label, name in types.items():
            self._resolvers[label] = self._built_in(label, name, conventions_of(settings, label))

    def _built_in(self, label: str, type_name: str, conventions: Conventions) -> Resolver:
        from nestling.values.resolving import value_of  # only a model with types waits for the grammar

        def resolve_or_look_up(text: str, now: datetime) -> Any:
            value = value_of(type_name, text, now, conventions)
            # A listed date would be that of the day on which the list was written.
            if value is None and type_name not in ("datetime", "period"):
                value = self._gazetteer.value(label, text)
            if value is None and type_name in _TYPES_OF_TIME:
                return self._despite_typo(
                    partial(value_of, type_name, now=now, conventions=conventions), text
                )
            return value

        return resolve_or_look_up

    def _despite_typo(self, resolve: Callable[[str], Any], text: str) -> Any:
        """The value of the likeliest correction, if no other correction has another."""
        likeliest, *others = [resolve(reading) for reading in self._speller.readings(text)] or [None]
        return likeliest if all(other in (None, likeliest) for other in others) else None

    def reference_time(self, now: datetime | None, zone: str | None) -> datetime:
        if now is None and zone is None and not self._reads_the_time:
            return datetime.min  # nothing will read it, and the clock is slow
        return reference_time(now, zone, needs_zone=self._needs_zone)

    def fill(self, tree: Tree, now: datetime, lists: Gazetteer | None = None) -> Tree:
        """In place, since nobody holds a new tree yet, and a copy would be checked all over again."""
        if self._resolvers or self._gazetteer or self._tools or lists:
            for root in (tree, *tree.alternatives):
                self._fill_children(root, root, self._tools.get(root.label or "", self._shared), now, lists)
        return tree

    def answer(self, tree: Tree) -> Answer:
        """The calls of a tree that has its values."""
        if not self._tools:
            return Answer(tree, calls_without_tools(tree))
        calls, is_whole = calls_of(tree, self._tools)
        return Answer(tree if is_whole else replace(tree, confidence=0.0), calls)

    def _fill_children(
        self, root: Tree, node: Tree, owner: Parameter | None, now: datetime, lists: Gazetteer | None
    ) -> None:
        for child in node.children:
            label = child.label or ""
            if child.kind == "intent":
                parameter = self._tools.get(label)
            elif (parameter := owner.named.get(label) if owner else None) and label not in self._resolvers:
                self._fill_argument(root, child, parameter, now, lists)
            elif child.value is None or label in self._own_resolvers:
                object.__setattr__(child, "value", self._value(label, child.text, now, lists))
                if MULTIPLIER in child.choices and isinstance(child.value, int | float):
                    object.__setattr__(child, "value", multiplied(child.value, child.choices[MULTIPLIER]))
            self._fill_children(root, child, parameter, now, lists)

    def _value(self, label: str, text: str, now: datetime, lists: Gazetteer | None) -> Any:
        value = lists.value(label, text) if lists and label not in self._own_resolvers else None
        if value is None and label in self._resolvers:
            return self._resolvers[label](text, now)
        return self._gazetteer.value(label, text) if value is None else value

    def _fill_argument(
        self, root: Tree, slot: Tree, parameter: Parameter, now: datetime, lists: Gazetteer | None
    ) -> None:
        label, value = parameter.name, slot.value  # an enum has been given its own
        own = lists.value(label, slot.text) if lists and parameter.type != "enum" else None
        if parameter.type == "string":
            listed = self._gazetteer.value(label, slot.text)
            is_of_an_enum = (label, str(listed)) in self._enum_values  # another tool's, of this name
            value = own if own is not None or is_of_an_enum else listed
            object.__setattr__(slot, "value", None if value is None else str(value))
        elif parameter.type in RESOLVED_TYPES or parameter.has_numeric_values:
            from nestling.values.arguments import argument_of  # only such a model waits for the grammar

            conventions = conventions_of(self._settings, label)
            resolve = partial(argument_of, parameter, now=now, conventions=conventions)
            found = resolve(slot.text)
            if parameter.type == "enum":
                value = found if found is not None and found in parameter.enum else value
            elif own is None and found is not None:
                value = found
            else:  # a list in JSON gives its numbers as text
                value = self._gazetteer.value(label, slot.text) if own is None else own
                value = resolve(value) if isinstance(value, str) else value
                if value is None and own is None and parameter.type in _TYPES_OF_TIME:
                    resolve = partial(self._despite_typo, resolve)
                    value = resolve(slot.text)
            object.__setattr__(slot, "value", value)
            if parameter.type != "enum" and own is None:
                widen(root, slot, resolve)
