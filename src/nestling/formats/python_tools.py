"""Tools that a program gives: typed functions, pydantic models and dicts, each as a JSON definition."""

import inspect
import json
import warnings
from collections.abc import Callable, Mapping
from typing import Annotated, Any, get_type_hints

from pydantic import ConfigDict, Field, PydanticUserError, TypeAdapter, create_model
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from nestling.formats.collector import Collector
from nestling.formats.findings import Fault
from nestling.formats.records import Record, parse_json


class _Lenient(GenerateJsonSchema):
    def handle_invalid_for_json_schema(self, schema: Any, error_info: str) -> JsonSchemaValue:
        return {}  # so that one parameter cannot be learnt, and the others can

    def decimal_schema(self, schema: Any) -> JsonSchemaValue:
        either = super().decimal_schema(schema)
        number: JsonSchemaValue = either.get("anyOf", [either])[0]
        return number


def as_record(tool: Mapping[str, Any] | Callable[..., Any], number: int, out: Collector) -> Record:
    try:
        written = json.dumps(dict(tool) if isinstance(tool, Mapping) else _definition(tool, out))
    except (TypeError, ValueError, NameError, PydanticUserError) as error:
        message = "a tool cannot be put into JSON Schema: " + str(error).partition("\n")[0]
        raise Fault(message, getattr(tool, "__name__", "")) from None
    return parse_json(written, number)[0]


def _definition(tool: Callable[..., Any], out: Collector) -> dict[str, Any]:
    name = getattr(tool, "__name__", "")
    if not name or name == "<lambda>":
        raise Fault("a function has no name; define it with def")
    model = tool if isinstance(tool, type) else _model_of(tool, out)
    with warnings.catch_warnings(action="ignore"):  # of a default that JSON cannot hold, which is left out
        schema = TypeAdapter(model).json_schema(schema_generator=_Lenient)
    description = "" if isinstance(tool, type) else inspect.getdoc(tool)  # a class's is in its schema
    return {"name": name, "description": description, "parameters": schema}


def _model_of(function: Callable[..., Any], out: Collector) -> Any:
    hints = get_type_hints(function, include_extras=True)
    fields: dict[str, Any] = {}
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            out.warn("*args and **kwargs have no names, and are never filled", f"{function.__name__}.{name}")
            continue
        default = ... if parameter.default is parameter.empty else parameter.default
        # Under an alias, since a model cannot have fields named `_id` or `model_config`.
        fields[f"field{len(fields)}"] = (Annotated[hints.get(name, Any), Field(alias=name)], default)
    return create_model(function.__name__, __config__=ConfigDict(arbitrary_types_allowed=True), **fields)
