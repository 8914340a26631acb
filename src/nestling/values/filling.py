"""Giving a parsed tree's slots their values."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from datetime import datetime
from functools import partial
from typing import Any

from nestling.decoding.pipeline import Pipeline
from nestling.errors import OptionError, nearest
from nestling.tree import Tree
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
        declared = asdict(pipeline.settings.values).items()
        if types := {label: name for name, labels in declared for label in labels if label not in resolvers}:
            self._add_built_in(types)
        self._has_types = bool(types)

    def _add_built_in(self, types: dict[str, str]) -> None:
        from nestling.values.resolving import value_of  # only a model with types waits for the grammar

        def resolve_or_look_up(label: str, text: str, now: datetime) -> Any:
            value = value_of(types[label], text, now)
            # A listed date would be that of the day on which the list was written.
            return (
                self._gazetteer.value(label, text) if value is None and types[label] != "datetime" else value
            )

        self._resolvers |= {label: partial(resolve_or_look_up, label) for label in types}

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
