"""What a dataset says about values: its lists, synonyms, regexes and built-in types."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, replace
from typing import Any

from nestling.dataset import Dataset, Example
from nestling.decoding.gazetteer import Gazetteer, key_of
from nestling.errors import SettingsError, nearest
from nestling.settings import Settings, ValueSettings
from nestling.tree import Tree

_TYPES = {
    "snips/number": "number",
    "snips/datetime": "datetime",
    "snips/date": "datetime",
    "snips/time": "datetime",
    "snips/duration": "duration",
    "luis/number": "number",
    "luis/datetimeV2": "datetime",
}
Warn = Callable[[str], object]


def _slots(examples: Iterable[Example]) -> list[Tree]:
    return [node for example in examples for node in example.tree.walk() if node.kind == "slot"]


def learn_gazetteer(dataset: Dataset, examples: Sequence[Example], warn: Warn) -> Gazetteer:
    """The lists and regexes of the labels that these examples have, and the values that their nodes carry."""
    slots = _slots(examples)
    labels, gazetteer = {node.label for node in slots}, Gazetteer()
    entries = [
        (entry.label, text, entry.value)
        for entry in dataset.values
        for text in (str(entry.value), *entry.synonyms)
    ]
    for label, text, value in entries:
        if label is None:
            _add(gazetteer.synonyms, key_of(text), value, warn)
    for label, text, value in [*entries, *((node.label, node.text, node.value) for node in slots)]:
        if label is not None and label in labels and value is not None:
            key = key_of(text)
            is_bare_entry = value == text  # a lookup's, which a synonym may give a better value
            _add(
                gazetteer.listed.setdefault(label, {}),
                key,
                gazetteer.synonyms.get(key, value) if is_bare_entry else value,
                warn,
            )

    for entry in dataset.regexes:
        if entry.label in labels:
            gazetteer.regexes.setdefault(entry.label, []).append(entry.regex)
    named = {entry.label for entry in (*dataset.values, *dataset.regexes)}  # type: ignore[attr-defined]
    if unused := sorted(named - labels - {None}):
        warn(f"no example has a slot named {str(unused)[1:-1]}, so their lists and regexes are not used")
    return gazetteer


def _add(values: dict[str, Any], key: str, value: Any, warn: Warn) -> None:
    earlier = values.setdefault(key, value)
    if earlier is None or key_of(str(earlier)) == key_of(str(value)):
        return
    if key in (key_of(str(earlier)), key_of(str(value))):  # a text that stands for itself yields to a synonym
        values[key] = earlier if key == key_of(str(value)) else value
    else:
        warn(f"{key!r} is given the values {earlier!r} and {value!r}, so it gets neither")
        values[key] = None


def with_declared_types(
    settings: Settings, dataset: Dataset, examples: Sequence[Example], warn: Warn
) -> Settings:
    """The settings, with the file's own types for the labels to which they give none."""
    labels = {node.label or "" for node in _slots(examples)}
    types: dict[str, str] = {}
    for name, declared in asdict(settings.values).items():
        for label in declared:
            if label not in labels:
                hint = f"; did you mean {nearest(label, labels)!r}?" if labels else ""
                raise SettingsError(f"values.{name} names {label!r}, which is no slot of the data{hint}")
            if types.setdefault(label, name) != name:
                raise SettingsError(f"{label!r} is in both values.{types[label]} and values.{name}; keep one")
    for entry in dataset.types:
        if entry.label in labels and entry.type in _TYPES:
            types.setdefault(entry.label, _TYPES[entry.type])
    if unused := sorted(
        {f"{entry.label} ({entry.type})" for entry in dataset.types if entry.label not in types}
    ):
        warn(f"the built-in types of {str(unused)[1:-1]} are not used")
    by_type = {
        name: tuple(sorted(label for label in types if types[label] == name)) for name in types.values()
    }
    return replace(settings, values=ValueSettings(**by_type))
