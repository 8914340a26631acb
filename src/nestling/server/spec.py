"""The parts of the OpenAPI description that FastAPI cannot infer, since routes read their own bodies."""

from typing import Any

from pydantic import BaseModel

OPEN: dict[str, Any] = {"security": []}


def takes(body: type[BaseModel]) -> dict[str, Any]:
    schema = body.model_json_schema()
    content = {"application/json": {"schema": _written_out(schema, schema.pop("$defs", {}))}}
    return {"requestBody": {"required": True, "content": content}}


def _written_out(schema: Any, definitions: dict[str, Any]) -> Any:
    """In the description, a `$ref` would count from the whole document's root."""
    if isinstance(schema, list):
        return [_written_out(item, definitions) for item in schema]
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        return _written_out(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    return {key: _written_out(value, definitions) for key, value in schema.items()}


def with_token(spec: dict[str, Any]) -> dict[str, Any]:
    """The same description, with the token needed by every route that does not say `OPEN`."""
    schemes = {
        "header": {"type": "http", "scheme": "bearer"},
        "query": {"type": "apiKey", "in": "query", "name": "token"},
    }
    components = {**spec["components"], "securitySchemes": schemes}
    return {**spec, "components": components, "security": [{name: []} for name in schemes]}
