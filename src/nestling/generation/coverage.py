"""What the examples must show, and sketches of the calls that would show what they lack.

Left to itself, a language model writes the few likeliest requests again and again.
"""

import json
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from nestling.calls.answers import Call
from nestling.calls.comparing import said
from nestling.calls.tools import Parameter, Tool

ANY_VALUE = "…"
_CALLS_IN_A_TEXT = (1, 2, 1, 0, 1, 1, 3, 1, 2, 1)  # in turn
# How many examples each should have, in proportion. A boolean has no name in the text to be found by.
_OF_FUNCTION, _OF_BOOLEAN, _OF_PARAMETER, _OF_VALUE = 12, 6, 4, 2
_TRIES_FIRST = 4  # so often, a feature that has no example goes before all others
_OPTIONAL_ARGUMENTS = 1.5  # in a call or object, on average at most


class Feature(NamedTuple):
    """A function, a parameter, or a value of an enum or boolean."""

    path: tuple[str, ...]
    value: str = ""  # as JSON, since True == 1

    def __str__(self) -> str:
        return ".".join(self.path) + (self.value and f" = {self.value}")


class Coverage:
    def __init__(self, tools: Sequence[Tool], chance: random.Random) -> None:
        self._tools, self._chance = {tool.name: tool for tool in tools}, chance
        self._demand = dict(pair for tool in tools for pair in _demands((tool.name,), tool))
        self._kept, self._asked = Counter[Feature](), Counter[Feature]()
        self._under_way: set[Feature] = set()
        self._sizes: set[int] = set()
        self._turn = 0

    @property
    def enough_rows(self) -> int:
        return max(200, 15 * len(self._tools) + sum(bool(feature.value) for feature in self._demand))

    def add(self, calls: Sequence[Call]) -> None:
        self._sizes.add(min(len(calls), 2))
        self._kept.update({own for call in calls for own in _shown((call.name,), call.arguments)})

    def lacking(self) -> list[str]:
        """What no example shows. A function stands for all that is in it."""
        kinds = {0: "a text with no call", 2: "a text with several calls"}
        features = [own for own in self._demand if not self._kept[own]]
        return [
            *(name for size, name in kinds.items() if size not in self._sizes),
            *(str(own) for own in features if not own.path[1:] or self._kept[Feature(own.path[:1])]),
        ]

    def sketches(self, count: int) -> list[list[str]]:
        """For each text of one request, the calls that it should ask for."""
        self._under_way.clear()
        turns, self._turn = range(self._turn, self._turn + count), self._turn + count
        return [
            [self._call() for _ in range(_CALLS_IN_A_TEXT[turn % len(_CALLS_IN_A_TEXT)])] for turn in turns
        ]

    def _call(self) -> str:
        focus = self._neediest(self._demand)
        name = focus.path[0]
        return f"{name}({self._arguments((name,), self._tools[name], focus)})"

    def _arguments(self, path: tuple[str, ...], owner: Parameter, focus: Feature) -> str:
        self._ask(Feature(path))
        learnable = [own for own in owner.parameters if own.required or not own.unlearnable]
        share = min(0.4, _OPTIONAL_ARGUMENTS / max(1, sum(not own.required for own in learnable)))
        arguments = []
        for own in learnable:
            inner = (*path, own.name)
            if own.required or focus.path[: len(inner)] == inner or self._chance.random() < share:
                value = self._item(inner, own, focus)
                if own.is_array:
                    size = min(max(own.min_items, self._chance.choice((1, 1, 2, 3))), own.max_items or 5, 5)
                    more = [self._item(inner, own, Feature(())) for _ in range(size - 1)]
                    value = f"[{', '.join([value, *more])}]"
                arguments.append(f"{own.name}={value}")
        return ", ".join(arguments)

    def _item(self, path: tuple[str, ...], parameter: Parameter, focus: Feature) -> str:
        if parameter.type == "object" and not parameter.unlearnable:
            return f"{{{self._arguments(path, parameter, focus)}}}"
        self._ask(Feature(path))
        if not (values := _values(path, parameter)):
            return ANY_VALUE
        self._ask(chosen := focus if focus in values else self._neediest(values))
        return chosen.value

    def _ask(self, feature: Feature) -> None:
        self._asked[feature] += 1
        self._under_way.add(feature)

    def _neediest(self, features: Iterable[Feature]) -> Feature:
        def rank(own: Feature) -> tuple[bool, float, int, float]:
            can_wait = bool(self._kept[own]) or own in self._under_way or self._asked[own] >= _TRIES_FIRST
            share = (self._kept[own] + self._asked[own]) / self._demand[own]
            return can_wait, share, -self._demand[own], self._chance.random()

        return min(features, key=rank)


def _demands(path: tuple[str, ...], parameter: Parameter) -> Iterator[tuple[Feature, int]]:
    yield Feature(path), _OF_PARAMETER if path[1:] else _OF_FUNCTION
    for feature in _values(path, parameter):
        yield feature, _OF_BOOLEAN if parameter.type == "boolean" else _OF_VALUE
    for own in parameter.parameters:
        if not own.unlearnable:
            yield from _demands((*path, own.name), own)


def _values(path: tuple[str, ...], parameter: Parameter) -> list[Feature]:
    """A value that is the default needs no words, and so no example of its own."""
    values = (True, False) if parameter.type == "boolean" else parameter.enum
    is_wanted = [own for own in values if parameter.required or own != parameter.default]
    return [] if parameter.unlearnable else [_with_value(path, own) for own in is_wanted]


def _shown(path: tuple[str, ...], value: Any) -> Iterator[Feature]:
    yield Feature(path)
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, dict):
            for name, own in said(item).items():
                yield from _shown((*path, name), own)
        else:
            yield _with_value(path, item)


def _with_value(path: tuple[str, ...], value: Any) -> Feature:
    return Feature(path, json.dumps(value, ensure_ascii=False))
