"""A model's call, held to the request's own version of its tool, which may be older or newer."""

import re
from collections.abc import Iterator
from typing import Any

from nestling.calls.answers import Call
from nestling.calls.tools import Parameter, Tool
from nestling.formats.json_schema import SchemaReader
from nestling.server.limits import MAX_TOOL_SIZE


def read_tools(schemas: dict[str, dict[str, Any]]) -> dict[str, Tool]:
    """Without those that say nothing of their parameters. Raises `Fault` for one that cannot be read."""
    reader = SchemaReader(largest=MAX_TOOL_SIZE)
    tools = {name: reader.tool(name, "", schema) for name, schema in schemas.items()}
    return {
        name: tool
        for name, tool in tools.items()
        if tool.parameters or schemas[name].keys() & {"properties", "additionalProperties"}
    }


def conformed(call: Call, tool: Tool) -> Call:
    """With only the arguments that the tool has, and with what it requires and lacks as `missing`."""
    arguments = _object(call.arguments, tool)
    # The model also names an optional argument that was said and that it could not read.
    missing = [path for path in call.missing if _has(tool, path)]
    return Call(call.name, arguments, tuple(dict.fromkeys([*missing, *_missing(arguments, tool)])))


def _has(owner: Parameter, path: str) -> bool:
    return path in owner.named or any(
        _has(own, path[found.end() :])
        for own in owner.parameters
        if (found := re.match(rf"{re.escape(own.name)}(\[\d+\])?\.", path))
    )


def _object(given: dict[str, Any], owner: Parameter) -> dict[str, Any]:
    kept = {
        name: _value(value, own)
        for name, value in given.items()
        if (own := owner.named.get(name)) and (value is not None or own.nullable)
    }
    for own in owner.parameters:
        # In strict mode every parameter is required, and null stands for one that was not said.
        if own.required and own.name not in kept and (own.has_default or own.nullable):
            kept[own.name] = own.default
    return kept


def _value(value: Any, parameter: Parameter) -> Any:
    if value is None or parameter.unlearnable:
        return value
    items = [
        _object(item, parameter) if isinstance(item, dict) and parameter.type == "object" else item
        for item in _as_list(value)
    ]
    return items if parameter.is_array or len(items) != 1 else items[0]


def _missing(given: dict[str, Any], owner: Parameter) -> Iterator[str]:
    for own in owner.parameters:
        if own.required and own.name not in given:
            yield own.name
        for index, item in enumerate(_as_list(given.get(own.name))):
            if isinstance(item, dict):
                path = f"{own.name}[{index}]" if own.is_array else own.name
                yield from (f"{path}.{name}" for name in _missing(item, own))


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
