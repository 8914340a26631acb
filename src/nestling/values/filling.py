"""Giving a parsed tree's slots their values."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any

from nestling.decoding.pipeline import Pipeline
from nestling.errors import OptionError, nearest
from nestling.tree import Tree
from nestling.values.conventions import Conventions, conventions_of
from nestling.values.reference import reference_time

Resolver = Callable[[str, datetime], Any]


class Values:
    """A slot's value comes from the user's function; else from its declared type; else from the lists."""

    def __init__(self, pipeline: Pipeline, resolvers: Mapping[str, Resolver]) -> None:
        slots = sorted({label.name or "" for label in pipeline.schema.labels if label.kind == "slot"})
        for label in resolvers.keys() - slots:
            hint = f"; did you mean {nearest(label, slots)!r}?" if slots else ""
            raise OptionError(f"the model has no slot {label!r} to resolve{hint}")
        self._gazetteer = pipeline.gazetteer
        self._resolvers = dict(resolvers)
        settings = pipeline.settings.values
        types = {label: name for label, name in settings.types().items() if label not in resolvers}
        self._has_types = bool(types)
        for label, name in types.items():
            self._resolvers[label] = self._built_in(label, name, conventions_of(settings, label))

    def _built_in(self, label: str, type_name: str, conventions: Conventions) -> Resolver:
        from nestling.values.resolving import value_of  # only a model with types waits for the grammar

        def resolve_or_look_up(text: str, now: datetime) -> Any:
            value = value_of(type_name, text, now, conventions)
            # A listed date would be that of the day on which the list was written.
            if value is None and type_name not in ("datetime", "period"):
                return self._gazetteer.value(label, text)
            return value

        return resolve_or_look_up

    def reference_time(self, now: datetime | None, zone: str | None) -> datetime:
        if now is None and zone is None and not self._resolvers:
            return datetime.min  # nothing will read it, and the clock is slow
        return reference_time(now, zone, needs_zone=self._has_types)

    def fill(self, tree: Tree, now: datetime) -> Tree:
        if not self._resolvers and not self._gazetteer:
            return tree
        value = None
        if tree.kind == "slot" and tree.label is not None:
            resolver = self._resolvers.get(tree.label)
            value = resolver(tree.text, now) if resolver else self._gazetteer.value(tree.label, tree.text)
        children, alternatives = (
            tuple(self.fill(each, now) for each in own) for own in (tree.children, tree.alternatives)
        )
        return replace(tree, value=value, children=children, alternatives=alternatives)
