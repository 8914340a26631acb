"""Files that may be JSON or YAML. YAML is typed as JSON would be, so that `no` and `007` stay text."""

import json
import math
import re
from typing import Any

from nestling.formats.findings import Fault
from nestling.formats.records import Record, at_line
from nestling.formats.source import Source
from nestling.formats.yaml_nodes import Node, compose, line_of

MAX_YAML_VALUES = 1_000_000  # with every alias written out
MAX_VALUE_DEPTH = 100

_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,99})(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?")
_CONSTANTS = {"true": True, "True": True, "false": False, "False": False, "null": None, "~": None, "": None}


def objects(source: Source, remedy: str = "indent with spaces, evenly") -> list[Record | Fault]:
    """The objects at the top of a file, alone or in a list, with a fault in the place of a broken one."""
    if source.is_json:
        return list(source.records())
    try:
        yaml = _Yaml()
        documents = [yaml.value(node) for node in compose(source.text, remedy)]
    except Fault as fault:
        return [fault]
    except RecursionError:
        return [Fault("the YAML is nested too deep, or an alias holds itself")]
    items = [item for found in documents for item in (found if isinstance(found, list) else [found])]
    return [
        item if isinstance(item, Record) else Fault("expected keys, each with a colon after it", item)
        for item in items
        if item is not None
    ]


def line_of_key(record: Record, key: str) -> int:
    """JSON tells only the line of the object."""
    nodes = getattr(record, "nodes", {})
    return line_of(nodes[key][0]) if key in nodes else record.line


def node_under(record: Record, key: str) -> Node | None:
    """How YAML has this key's value, before it was typed."""
    nodes = getattr(record, "nodes", {})
    return nodes[key][1] if key in nodes else None


def plain(value: Any, depth: int = 0) -> Any:
    """A value in Python's own types, which any JSON file can hold."""
    if depth > MAX_VALUE_DEPTH:
        raise Fault(f"a value is nested more than {MAX_VALUE_DEPTH} deep; flatten it")
    if isinstance(value, dict):
        return {plain(key): plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [plain(item, depth + 1) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        raise Fault("a number is infinite or NaN, which JSON does not have; correct it", value)
    if isinstance(value, str) and re.search("[\ud800-\udfff]", value):
        raise Fault("a text holds half of an emoji (a lone surrogate); remove it", value)
    return value


class _Yaml:
    values = 0

    def value(self, node: Node) -> Any:
        self.values += 1
        if self.values > MAX_YAML_VALUES:
            raise Fault(f"the YAML has more than {MAX_YAML_VALUES:,} values, with its aliases written out")
        if node.id == "sequence":
            return [self.value(item) for item in node.value]
        if node.id == "mapping":
            return self._record(node)
        if node.style:
            return node.value
        if _NUMBER.fullmatch(node.value):
            return json.loads(node.value)
        return _CONSTANTS.get(node.value, node.value)

    def _record(self, node: Node) -> Record:
        fields: dict[str, Any] = {}
        for key, value in node.value:
            if key.id != "scalar":
                raise Fault("YAML reads brackets here as a key; put them in quotes", line=line_of(key))
            if key.value in fields:
                raise Fault("a key is there twice; join the two, or rename one", key.value, line_of(key))
            fields[key.value] = self.value(value)
        merged = fields.pop("<<", [])
        for other in merged if isinstance(merged, list) else [merged]:
            if not isinstance(other, Record):
                raise Fault("'<<' must be followed by an alias of keys", line=line_of(node))
            fields = other | fields
        record = at_line(line_of(node), **fields)
        record.nodes = {key.value: (key, value) for key, value in node.value}
        return record
