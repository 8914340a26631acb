"""The value lists that come with one call, as a gazetteer that is kept while they stay the same."""

from collections import Counter
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

from nestling.calls.names import served_by_list, spoken
from nestling.decoding.gazetteer import Gazetteer, key_of
from nestling.decoding.options import ValueLists
from nestling.errors import OptionError, nearest
from nestling.schema import Schema

MAX_ENTRIES = 200_000  # values and synonyms
_REMEMBERED = 8


class CallGazetteers:
    def __init__(self, schema: Schema) -> None:
        self._tools = schema.tools
        self._names = {label.name or "" for label in schema.labels if label.kind == "slot"}
        self._names |= {parameter.name for tool in schema.tools for _, parameter in tool.walk()}
        self._recent: tuple[tuple[ValueLists, Gazetteer], ...] = ()  # replaced whole, so threads need no lock

    def of(self, lists: ValueLists) -> Gazetteer:
        for copy, gazetteer in self._recent:  # by content, since the caller may have changed a list
            with suppress(ValueError):  # a NumPy array compares item by item
                if copy == lists:
                    return gazetteer
        if not isinstance(lists, Mapping):
            raise OptionError(
                "values must map a slot's name to its values, or to each value and its synonyms"
            )
        copy = {name: _checked_copy(name, own) for name, own in lists.items()}
        gazetteer = self._gazetteer(copy)
        self._recent = ((copy, gazetteer), *self._recent[: _REMEMBERED - 1])
        return gazetteer

    def _gazetteer(self, lists: ValueLists) -> Gazetteer:
        synonyms = (names for own in lists.values() if isinstance(own, Mapping) for names in own.values())
        if sum(map(len, lists.values())) + sum(map(len, synonyms)) > MAX_ENTRIES:
            raise OptionError(f"values has more than {MAX_ENTRIES:,} entries; train with the lists that stay")
        gazetteer = Gazetteer()
        for name, values in lists.items():
            if name not in self._names:
                hint = f"; did you mean {nearest(str(name)[:200], self._names)!r}?" if self._names else ""
                raise OptionError(f"values names {str(name)[:200]!r}, which is no slot or parameter{hint}")
            keys = {key_of(spoken(value)): value for value in values}
            if isinstance(values, Mapping):
                said = {(key_of(text), value) for value, texts in values.items() for text in texts}
                counts = Counter(key for key, _ in said)
                keys |= {key: value if counts[key] == 1 else None for key, value in said}  # None is in doubt
            keys |= {key_of(str(value)): value for value in values}
            for label in served_by_list(self._tools, name, values):
                gazetteer.listed.setdefault(label, {}).update(keys)
        return gazetteer


def _checked_copy(name: str, values: Any) -> Any:
    """Of the same types, so that it stays equal to the original."""
    if _holds(values, (str, int, float)):
        if not isinstance(values, Mapping):
            return _copy(values)
        if all(_holds(texts, (str,)) for texts in values.values()):
            return {value: _copy(texts) for value, texts in values.items()}
    raise OptionError(
        f"the values of {str(name)[:200]!r} must be a list of texts or numbers, "
        "or map each to a list of synonyms"
    )


def _holds(items: Any, types: tuple[type, ...]) -> bool:
    is_list = isinstance(items, Collection) and not isinstance(items, str | bytes)
    return is_list and all(isinstance(item, types) for item in items)


def _copy(items: Collection[Any]) -> Collection[Any]:
    return (
        items
        if isinstance(items, tuple | frozenset)
        else set(items)
        if isinstance(items, set)
        else list(items)
    )
