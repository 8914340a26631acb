"""Where tools and their examples do not cover each other."""

from collections.abc import Iterator, Mapping
from typing import Any

from nestling.calls.grammar import NO_CALL
from nestling.calls.tools import Parameter
from nestling.dataset import Dataset, Finding, Place
from nestling.tree import Tree

NEEDS_TOOLS = "calls need their tools; give the file of tool definitions too"
_NO_EXAMPLE = "no example calls this function, so the model never will; add some"
_NEVER_GIVEN = "no example gives this parameter, so the model may never fill it; add some"
_NO_TOOL = "a tree has a label that its tools do not have there, so no call will come of it"


def check_tools(dataset: Dataset) -> Iterator[Finding]:
    if not dataset.tools or not dataset.examples:
        if row := dataset.first_row_without_tools():
            yield Finding("warning", NEEDS_TOOLS, row.place)
        return
    tools = {tool.name: tool for tool in dataset.tools}
    used: set[str] = set()
    for example in dataset.examples:
        for call in example.calls or ():
            used.update(_given(call.name, call.arguments, tools[call.name]))
        if example.calls is None and example.tree.full_label != NO_CALL:
            paths = set(_paths(example.tree, ""))
            used |= paths
            for path in sorted(path for path in paths if not _exists(path, tools)):
                yield Finding("warning", _NO_TOOL, example.place, path)
    place = Place(dataset.examples[0].place.file)
    for tool in dataset.tools:
        if tool.name not in used:
            yield Finding("warning", _NO_EXAMPLE, place, tool.name)
        else:
            yield from (
                Finding("warning", _NEVER_GIVEN, place, path) for path in _unused(tool.name, tool, used)
            )


def _given(path: str, value: Any, parameter: Parameter) -> Iterator[str]:
    yield path
    for item in value if isinstance(value, list) else [value]:
        for own in parameter.parameters if isinstance(item, dict) else ():
            if item.get(own.name) not in (None, []) and not (
                own.has_default and item[own.name] == own.default
            ):
                yield from _given(f"{path}.{own.name}", item[own.name], own)


def _paths(node: Tree, above: str) -> Iterator[str]:
    """A slot that stands beside calls belongs to none of them, and has no path."""
    if node.kind == "slot" and not above:
        return
    path = f"{above}.{node.label}" if above else node.label or ""
    inner = (
        ".".join(name.split(".")[:size]) for name in node.choices for size in range(1, name.count(".") + 2)
    )
    yield from [path, *(f"{path}.{name}" for name in inner)] if path else ()
    for child in node.children:
        yield from _paths(child, path)


def _exists(path: str, named: Mapping[str, Parameter]) -> bool:
    return path in named or any(
        path.startswith(f"{name}.") and _exists(path[len(name) + 1 :], own.named)
        for name, own in named.items()
    )


def _unused(path: str, owner: Parameter, used: set[str]) -> Iterator[str]:
    for parameter in owner.parameters:
        if (own := f"{path}.{parameter.name}") in used:
            yield from _unused(own, parameter, used)
        elif not parameter.unlearnable:
            yield own
