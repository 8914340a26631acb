"""The part of a schema that only templates can tell."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from nestling.choices import OWN_VALUE, ChoiceGroup
from nestling.decoding.template_lists import values_by_key
from nestling.schema import Schema
from nestling.templates.grammar import MULTIPLIER, Template, slots_of
from nestling.tree import Label


def with_template_choices(schema: Schema, templates: Sequence[Template], can_choose: bool) -> Schema:
    """A choice for each fixed slot, each range's multiplier, and words that lists give several values."""
    options: dict[tuple[Label, str], list[Any]] = defaultdict(list)
    closed = set()
    for template in templates:
        intent = Label("intent", template.intent)
        for name, value in template.fixed_slots.items():
            options[intent, name].append(value)
        for slot in slots_of([template]):
            label, filler = Label("slot", slot.name), slot.filler
            if filler.numbers and filler.numbers.multiplier != 1:
                options[label, MULTIPLIER].append(filler.numbers.multiplier)
            if filler.entries and not filler.built_in:
                closed.add((intent, label))
    for name, keys in values_by_key(templates).items():
        for values in keys.values():
            options[Label("slot", name), OWN_VALUE] += values if values[1:] else []
    groups = tuple(
        ChoiceGroup(owner, name, tuple(sorted(set(values), key=repr)))
        for (owner, name), values in sorted(options.items(), key=lambda item: repr(item[0]))
        if can_choose and values and owner in schema.index
    )
    return replace(schema, choices=groups, closed_links=frozenset(closed & schema.links))
