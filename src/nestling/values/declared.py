"""What a dataset says about values: its lists, synonyms, regexes and built-in types."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from nestling.calls.tools import DATED_TYPES
from nestling.dataset import Dataset, Example, templates_of
from nestling.decoding.gazetteer import Gazetteer, key_of
from nestling.decoding.template_lists import values_by_key
from nestling.errors import SettingsError, nearest
from nestling.formats.built_in_types import VALUE_TYPE_OF
from nestling.formats.languages import LANGUAGE_CODE
from nestling.settings import VALUE_TYPES, Settings, ValueSettings
from nestling.values.conventions import is_english
from nestling.values.other_languages import has_numbers
from nestling.values.tool_entries import Entry, entries_for_tools, slots_in

_TYPES = VALUE_TYPE_OF | {name: name for name in VALUE_TYPES}
Warn = Callable[[str], object]


def learn_gazetteer(dataset: Dataset, examples: Sequence[Example], warn: Warn) -> Gazetteer:
    """The lists and regexes of the labels that these examples have, and the values that their nodes carry."""
    slots = slots_in(examples)
    labels, gazetteer = {node.label for node in slots}, Gazetteer()
    entries: list[Entry] = [
        (entry.label, text, entry.value)
        for entry in dataset.values
        for text in (str(entry.value), *entry.synonyms)
    ]
    if dataset.tools:
        entries, slots = entries_for_tools(dataset.tools, entries, examples)
    else:
        slots = slots_in(example for example in examples if example.template is None)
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
                gazetteer.synonym(key, value) if is_bare_entry else value,
                warn,
            )
    for label, keys in values_by_key(
        templates_of(examples)
    ).items():  # the model chooses among several values
        gazetteer.listed.setdefault(label, {}).update(
            {key: None if own[1:] else own[0] for key, own in keys.items()}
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
    """The settings, with the file's own types and language where they give none."""
    labels = {node.label or "" for node in slots_in(examples)}
    given = settings.values
    types = _checked_lists(given, VALUE_TYPES, labels)
    for entry in dataset.types:
        if entry.label in labels and entry.type in _TYPES:
            types.setdefault(entry.label, _TYPES[entry.type])
    if unused := sorted(
        {f"{entry.label} ({entry.type})" for entry in dataset.types if entry.label not in types}
    ):
        warn(f"the built-in types of {str(unused)[1:-1]} are not used")
    dated = {own.name for tool in dataset.tools for _, own in tool.walk() if own.type in DATED_TYPES}
    for names in (("past",), ("day_first", "month_first")):
        for label, name in _checked_lists(given, names, labels).items():
            if types.get(label) not in ("datetime", "period") and label not in dated:
                raise SettingsError(
                    f"values.{name} names {label!r}, which holds no dates; "
                    "list it in values.datetime or values.period too"
                )
    by_type: dict[str, Any] = {
        name: tuple(sorted(label for label in types if types[label] == name)) for name in VALUE_TYPES
    }
    language = _language(given, dataset, types, warn)
    return replace(settings, values=replace(given, **by_type, language=language))


def _checked_lists(settings: ValueSettings, names: Sequence[str], labels: set[str]) -> dict[str, str]:
    """Which of these lists each slot is in. It may be in only one."""
    found: dict[str, str] = {}
    for name in names:
        for label in getattr(settings, name):
            if label not in labels:
                hint = f"; did you mean {nearest(label, labels)!r}?" if labels else ""
                raise SettingsError(f"values.{name} names {label!r}, which is no slot of the data{hint}")
            if found.setdefault(label, name) != name:
                raise SettingsError(f"{label!r} is in both values.{found[label]} and values.{name}; keep one")
    return found


def _language(settings: ValueSettings, dataset: Dataset, types: dict[str, str], warn: Warn) -> str | None:
    """None for English that no setting names, which is how earlier models and checkpoints have it."""
    language = settings.language
    if language is not None and not LANGUAGE_CODE.fullmatch(language):
        raise SettingsError(f"values.language must be a code such as 'en', 'de' or 'es-MX', not {language!r}")
    if language is None and types:
        named = {None if is_english(each) else each.lower() for each in dataset.languages}
        if len({each and each[:2] for each in named}) > 1:
            listed = ", ".join(sorted(set(dataset.languages)))
            raise SettingsError(
                f"the files are in several languages ({listed}); choose one in values.language"
            )
        language = min(filter(None, named), default=None)
    if language is not None and not is_english(language):
        readable = ("number",) * has_numbers(language)
        if unread := sorted(label for label, name in types.items() if name not in readable):
            warn(
                f"the language {language!r} has {'only numbers' if readable else 'no built-in types'}, so "
                f"{str(unread)[1:-1]} get no values but listed ones; give `nestling.load` your own resolvers"
            )
    return language
