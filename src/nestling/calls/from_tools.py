"""The calls in a tree, held to their tools' schemas."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any, NamedTuple

from nestling.calls.answers import Call
from nestling.calls.tools import Parameter, Tool
from nestling.calls.validation import fits
from nestling.tree import Tree

_PLAIN_TYPES = {"string": (str,), "integer": (int,), "number": (int, float), "boolean": (bool,)}


class Reading(NamedTuple):
    calls: tuple[Call, ...]
    is_whole: bool  # false where something was said that no argument could take


def calls_of(tree: Tree, tools: Mapping[str, Tool]) -> Reading:
    """A slot beside the calls serves each that takes such an argument and has none. The nearest wins."""
    nodes = [tree] if tree.label else [child for child in tree.children if child.kind == "intent"]
    shared = [] if tree.label else [child for child in tree.children if child.kind == "slot"]
    reader, calls = _Reader(), []
    for node in nodes:
        if tool := tools.get(node.label or ""):
            nearest_first = sorted(shared, key=lambda slot: max(slot.start - node.end, node.start - slot.end))
            missing: list[str] = []
            calls.append(
                Call(tool.name, reader.arguments(node, tool, nearest_first, "", missing), tuple(missing))
            )
    return Reading(tuple(calls), reader.is_whole)


class _Reader:
    is_whole = True

    def arguments(
        self, node: Tree, owner: Parameter, shared: Sequence[Tree], path: str, missing: list[str]
    ) -> dict[str, Any]:
        arguments = {}
        for parameter in owner.parameters:
            name = parameter.name
            said = [child for child in node.children if child.label == name]
            if not said and name not in node.choices:
                said = [slot for slot in shared if slot.label == name][: None if parameter.is_array else 1]
            values = self._values(node, said, parameter, path + name, missing)
            if values and len(values) >= parameter.min_items:
                arguments[name] = values if parameter.is_array else values[0]
            elif parameter.has_default and not said:
                if parameter.default is not None or parameter.required:
                    arguments[name] = deepcopy(parameter.default)
            elif parameter.required and parameter.nullable and not said:
                arguments[name] = None
            elif parameter.required or said:
                missing.append(path + name)
        return arguments

    def _values(
        self, node: Tree, said: Sequence[Tree], parameter: Parameter, path: str, missing: list[str]
    ) -> list[Any]:
        if parameter.unlearnable:
            return []
        most = parameter.max_items if parameter.is_array else 1
        values: list[Any]
        if parameter.type == "object":
            paths = [f"{path}[{index}]." if parameter.is_array else f"{path}." for index in range(len(said))]
            pairs = zip(said[:most], paths, strict=False)
            values = [self.arguments(child, parameter, (), own, missing) for child, own in pairs]
            prefix = f"{parameter.name}."  # an object with no words of its own has its choices on its holder
            inner = {key[len(prefix) :]: own for key, own in node.choices.items() if key.startswith(prefix)}
            if inner and not said:
                values = [
                    self.arguments(
                        replace(node, children=(), choices=inner), parameter, (), f"{path}.", missing
                    )
                ]
        else:
            implied = node.choices.get(parameter.name, [])
            offered = [
                child.text if child.value is None and parameter.type == "string" else child.value
                for child in said
            ]
            offered += implied if isinstance(implied, list) else [implied] * (not said)
            values = [value for value in offered if value is not None and _is_legal(value, parameter)]
            self.is_whole &= len(values) == len(offered)
        if parameter.unique_items:
            values = [value for index, value in enumerate(values) if value not in values[:index]]
        self.is_whole &= most is None or len(said) <= most
        return values[:most]


def _is_legal(value: Any, parameter: Parameter) -> bool:
    """The common cases do not wait for a validator."""
    if parameter.type == "enum":
        return value in parameter.enum
    if type(value) in _PLAIN_TYPES.get(parameter.type, ()) and not parameter.bounds:
        return True
    return fits(value, replace(parameter, is_array=False))
