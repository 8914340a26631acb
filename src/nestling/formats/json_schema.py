"""A tool's JSON Schema, brought down to `Parameter`s."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import unquote

from nestling.calls.tools import Parameter, ParameterType, Tool
from nestling.calls.validation import fits
from nestling.formats.documents import plain
from nestling.formats.findings import Fault
from nestling.formats.regexes import why_unusable

MAX_SCHEMA_DEPTH = 32  # properties, items, unions and references each count
MAX_SCHEMA_SIZE = 10_000_000  # characters in one file's schemas, with every $ref written out
LEAST_SCHEMA_SIZE = 100  # what each schema counts for, so that the limit is one of time too

Schema = dict[str, Any]
Route = tuple[int, ...]  # the ids of the schemas that lead to one

_SCALARS: dict[str, ParameterType] = {
    "string": "string",
    "integer": "integer",
    "number": "number",
    "boolean": "boolean",
}
_PYTHON_TYPES = {  # as BFCL writes them, and people who think in Python
    "dict": "object",
    "float": "number",
    "tuple": "array",
    "list": "array",
    "str": "string",
    "int": "integer",
    "bool": "boolean",
}
_DATE_FORMATS: tuple[ParameterType, ...] = ("date", "time", "date-time", "duration")
_LOWER = ("minimum", "exclusiveMinimum", "minLength", "minItems")
_UPPER = ("maximum", "exclusiveMaximum", "maxLength", "maxItems")
_COUNTS = ("minLength", "maxLength", "minItems", "maxItems")
_NUMBER_BOUNDS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf")
_SUBSCHEMAS = ("properties", "items", "allOf", "anyOf", "oneOf", "$defs", "definitions")
_UNENFORCED = ("not", "if", "dependentRequired", "dependentSchemas", "dependencies", "contains")
_NOT_ENFORCED = "a rule of a schema is not enforced, so a call may break it"
_ANY_TYPE = "it may be of any type; give it one"
_KEYWORD_TYPES: dict[str, tuple[tuple[type, ...], str]] = {
    **dict.fromkeys(("$ref", "description", "pattern", "format"), ((str,), "text")),
    **dict.fromkeys(("enum", "allOf", "anyOf", "oneOf", "prefixItems"), ((list,), "a list")),
    **dict.fromkeys(_COUNTS, ((int,), "a whole number")),
    **dict.fromkeys(_NUMBER_BOUNDS, ((int, float), "a number")),
    "properties": ((dict,), "an object"),
    "required": ((list,), "a list of names, beside the object's properties"),
    "type": ((str, list), "a name, or a list of names"),
}


class _Unlearnable(Exception):
    """Its one argument says why."""


@dataclass
class SchemaReader:
    """Reads the tools of one file, which share a limit on size."""

    largest: int = field(default_factory=lambda: MAX_SCHEMA_SIZE)
    size: int = 0
    warnings: list[tuple[str, str]] = field(default_factory=list)  # about the last tool: message, detail
    _root: Schema = field(default_factory=dict)

    def tool(self, name: str, description: str, schema: Schema) -> Tool:
        self._root, self.warnings = schema, []
        try:
            flat, route = self._flattened(schema, name, ())
        except _Unlearnable as reason:
            raise Fault(f"a tool's parameters cannot be read: {reason}", name) from None
        if not _is_arguments(flat, name):
            raise Fault('a tool\'s parameters must be {"type": "object", "properties": {…}}', name)
        if flat.keys() & {"anyOf", "oneOf"}:
            if not flat.get("properties"):
                raise Fault("a tool's parameters are a union of objects; make a tool of each", name)
            self.warnings.append((_NOT_ENFORCED, f"{name}: a choice among its parameters"))
        parameters = self._properties(flat, name, route)
        return Tool(name, "object", description or flat.get("description", ""), parameters=parameters)

    def _properties(self, schema: Schema, path: str, route: Route) -> tuple[Parameter, ...]:
        properties, required = schema.get("properties", {}), dict.fromkeys(schema.get("required", ()))
        for name in required:
            if name not in properties:
                message = "a name in 'required' is no parameter, and is passed over"
                self.warnings.append((message, f"{path}.{name}"))
        if "" in properties:
            raise Fault("a parameter has no name; give it one", path)
        return tuple(
            self._parameter(name, own, name in required, f"{path}.{name}", route)
            for name, own in properties.items()
        )

    def _parameter(self, name: str, schema: Any, required: bool, path: str, route: Route) -> Parameter:
        flat, known = schema if isinstance(schema, dict) else {}, len(self.warnings)
        try:
            flat, route = self._flattened(schema, path, route)
            shape = self._shape(flat, path, route)
        except _Unlearnable as reason:
            shape = Parameter("", "string", unlearnable=str(reason), nullable=_names_null(flat))
            self.warnings[known:] = [(f"a parameter cannot be learnt: {reason}", path)]
        description = flat.get("description") or shape.description
        parameter = replace(shape, name=name, required=required, description=description)
        if "default" not in flat:
            return parameter
        if fits(default := plain(flat["default"]), parameter):
            return replace(parameter, has_default=True, default=default)
        if default is not None:  # null is a common way to say that there is none
            message = "a default breaks its own schema, and is not filled in"
            self.warnings.append((message, f"{path}: {default!r}"))
        return parameter

    def _flattened(self, schema: Any, path: str, route: Route) -> tuple[Schema, Route]:
        """The schema with its `$ref` and `allOf` merged in."""
        if isinstance(schema, bool):
            raise _Unlearnable(_ANY_TYPE if schema else "no value fits its schema")
        if not isinstance(schema, dict):
            raise Fault('a parameter\'s schema must be an object, as in {"type": "string"}', path)
        if id(schema) in route:
            raise _Unlearnable("it holds itself, and only the first level is learnt")
        if len(route) >= MAX_SCHEMA_DEPTH:
            raise Fault(f"a schema is nested more than {MAX_SCHEMA_DEPTH} deep; flatten it", path)
        flat, route = _checked(schema, path), (*route, id(schema))
        self._count(flat, path)
        self.warnings += [(_NOT_ENFORCED, f"{path}: {key}") for key in _UNENFORCED if key in flat]
        parts = [self._target(flat.pop("$ref"), path)] if "$ref" in flat else []
        parts += flat.pop("allOf", ())
        is_alias = len(parts) == 1 and "properties" not in flat  # one that extends a schema may hold it too
        for part in parts:
            inner, reached = self._flattened(part, path, route)
            flat = _merged(inner, flat)
        return flat, reached if is_alias else route

    def _count(self, schema: Schema, path: str) -> None:
        own = {key: value for key, value in schema.items() if key not in _SUBSCHEMAS}
        self.size += max(LEAST_SCHEMA_SIZE, len(str(own)))
        if self.size > self.largest:
            size = f"longer than {self.largest:,} characters with each $ref written out"
            raise Fault(f"the schemas are {size}; keep those that you need", path)

    def _target(self, reference: str, path: str) -> Any:
        if reference != "#" and not reference.startswith("#/"):
            raise _Unlearnable(
                "its $ref is not of the form #/…, and is not followed; put its schema in $defs"
            )
        target: Any = self._root
        for step in unquote(reference).split("/")[1:]:
            key = step.replace("~1", "/").replace("~0", "~")
            try:
                target = target[int(key) if isinstance(target, list) else key]
            except (LookupError, TypeError, ValueError):
                message = "a $ref leads to nothing; correct it, or add its target to the tool's parameters"
                raise Fault(message, f"{path}: {reference}") from None
        return target

    def _shape(self, schema: Schema, path: str, route: Route) -> Parameter:
        """All of a parameter but its name, its default and whether it is required."""
        options = self._options(schema, path, route)
        if not (shapes := [option for option in options if option]):
            raise _Unlearnable("no value but null fits its schema")
        return replace(_joined(shapes), nullable=None in options or schema.get("nullable") is True)

    def _options(self, schema: Schema, path: str, route: Route) -> list[Parameter | None]:
        """Each shape that a value may have. None stands for null."""
        if union := next((key for key in ("anyOf", "oneOf") if key in schema), None):
            shared = {key: value for key, value in schema.items() if key != union}
            branches = [self._flattened(branch, path, route) for branch in schema[union]]
            return [
                option
                for branch, reached in branches
                for option in self._options(_merged(shared, branch), path, reached)
            ]
        types = _types(schema, path)
        if "enum" in schema and "array" not in types:
            values = [value for value in schema["enum"] if value is not None]
            nullable = len(values) < len(schema["enum"]) or "null" in types
            return [*([_enum(values)] if values else []), *[None] * nullable]
        if not types:
            raise _Unlearnable(_ANY_TYPE)
        return [None if name == "null" else self._typed(name, schema, path, route) for name in types]

    def _typed(self, name: str, schema: Schema, path: str, route: Route) -> Parameter:
        if name == "array":
            return self._array(schema, path, route)
        if name == "object":
            if not schema.get("properties"):
                raise _Unlearnable("it is an object with no properties; list them")
            parameters = self._properties(schema, path, route)
            return Parameter("", "object", schema.get("description", ""), parameters=parameters)
        if name == "any":
            raise _Unlearnable(_ANY_TYPE)
        keys = {"string": ("minLength", "maxLength", "pattern"), "boolean": ()}.get(name, _NUMBER_BOUNDS)
        bounds = {key: schema[key] for key in keys if key in schema}
        if "pattern" in bounds and (reason := why_unusable(bounds["pattern"])):
            self.warnings.append((f"a pattern is not used: {reason}; correct it", path))
            del bounds["pattern"]
        is_date = name == "string" and schema.get("format") in _DATE_FORMATS
        return Parameter("", schema["format"] if is_date else _SCALARS[name], bounds=bounds)

    def _array(self, schema: Schema, path: str, route: Route) -> Parameter:
        items = schema.get("items", True)
        places = schema.get("prefixItems") or (items if isinstance(items, list) else None)
        if not places and items in (True, {}, []):
            raise _Unlearnable('it is an array of anything; give it "items" with a type')
        if places and (any(place != places[0] for place in places) or isinstance(items, dict)):
            raise _Unlearnable("it is a tuple of unlike items; make it an object")
        flat, route = self._flattened(places[0] if places else items, path, route)
        if "enum" in schema:  # meant for its items, though no array could fit it
            flat = {"enum": schema["enum"]} | flat
        item = self._shape(flat, path, route)
        if item.is_array:
            raise _Unlearnable("it is an array of arrays; make the inner one an object")
        return replace(
            item,
            is_array=True,
            min_items=schema.get("minItems", 0),
            max_items=schema.get("maxItems", len(places) if places else None),
            unique_items=schema.get("uniqueItems") is True,
        )


def _checked(schema: Schema, path: str) -> Schema:
    """A copy in today's spelling, whose keywords hold what they should."""
    checked = {
        key: value for key, value in schema.items() if value is not None or key in ("default", "const")
    }
    if "const" in checked:
        checked["enum"] = [checked.pop("const")]
    for exclusive, inclusive in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
        if isinstance(checked.get(exclusive), bool) and checked.pop(exclusive) and inclusive in checked:
            checked[exclusive] = checked.pop(inclusive)  # draft 4, and OpenAPI 3.0
    for key in _COUNTS:
        if isinstance(checked.get(key), float) and checked[key].is_integer():
            checked[key] = int(checked[key])
    for key, value in checked.items():
        types, wanted = _KEYWORD_TYPES.get(key, ((), ""))
        if types and (
            isinstance(value, bool)
            or not isinstance(value, types)
            or (key in ("type", "required") and not all(isinstance(item, str) for item in checked[key]))
        ):
            raise Fault(f'a schema\'s "{key}" must be {wanted}', path)
    if plain(checked.get("multipleOf", 1)) <= 0:
        raise Fault('a schema\'s "multipleOf" must be above 0', path)
    return checked


def _types(schema: Schema, path: str) -> list[str]:
    implied = ["object"] if "properties" in schema else ["array"] if "items" in schema else []
    written = schema.get("type", implied)
    names = [name.lower() for name in ([written] if isinstance(written, str) else written)]
    types = [_PYTHON_TYPES.get(name, name) for name in names]
    for name in types:
        if name not in (*_SCALARS, "object", "array", "null", "any"):
            message = "a type is unknown; write string, integer, number, boolean, object or array"
            raise Fault(message, f"{path}: {name}")
    return types


def _names_null(schema: Schema) -> bool:
    branches = [schema, *(schema.get("anyOf") or schema.get("oneOf") or ())]
    return any("null" in str(branch.get("type")) for branch in branches if isinstance(branch, dict))


def _is_arguments(schema: Schema, path: str) -> bool:
    """Whether it describes an object. Parameters that are listed without "properties" would be lost."""
    if "properties" not in schema and any(
        isinstance(value, dict) and key not in ("additionalProperties", *_SUBSCHEMAS)
        for key, value in schema.items()
    ):
        return False
    return _types(schema, path) in ([], ["object"])


def _merged(first: Schema, second: Schema) -> Schema:
    """What both ask for. Where they differ and no rule is the stricter, the second counts."""
    merged = first | second
    for key in first.keys() & second.keys():
        ours, theirs = first[key], second[key]
        if key in _LOWER or key in _UPPER:
            merged[key] = max(ours, theirs) if key in _LOWER else min(ours, theirs)
        elif key == "required":
            merged[key] = ours + theirs
        elif key == "enum":
            allowed = set(map(json.dumps, ours))
            merged[key] = [value for value in theirs if json.dumps(value) in allowed]
        elif key == "items" and isinstance(ours, dict) and isinstance(theirs, dict):
            merged[key] = {"allOf": [theirs, ours]}
        elif key == "properties":
            both = {name: {"allOf": [theirs[name], ours[name]]} for name in ours if name in theirs}
            merged[key] = ours | theirs | both
        elif key == "type" and "integer" in (ours, theirs) and "number" in (ours, theirs):
            merged[key] = "integer"
    return merged


def _enum(values: Iterable[Any]) -> Parameter:
    distinct = {json.dumps(value): plain(value) for value in values}  # to Python, True is 1
    if any(isinstance(value, dict | list) for value in distinct.values()):
        raise _Unlearnable("its enum holds objects or arrays; give each a name")
    if distinct.keys() == {"true", "false"}:
        return Parameter("", "boolean")
    return Parameter("", "enum", enum=tuple(distinct.values()))


def _joined(shapes: list[Parameter]) -> Parameter:
    """The one shape that a union comes to."""
    first = shapes[0]
    if all(shape == first for shape in shapes):
        return first
    if not any(shape.is_array for shape in shapes):
        if all(shape.type in ("enum", "boolean") for shape in shapes):
            return _enum(value for shape in shapes for value in shape.enum or (True, False))
        for widest in shapes:
            if all(_includes(widest, shape) for shape in shapes):
                return widest
    raise _Unlearnable("it is a union of unlike types; keep one, or make a parameter of each")


def _includes(wide: Parameter, narrow: Parameter) -> bool:
    if narrow.type == "enum":
        return all(fits(value, wide) for value in narrow.enum)
    kinds = {"number": ("integer", "number"), "string": ("string", *_DATE_FORMATS)}.get(wide.type, ())
    return wide == narrow or (narrow.type in kinds and wide.bounds in ({}, narrow.bounds))
