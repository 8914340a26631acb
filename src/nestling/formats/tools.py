"""Tool definitions: OpenAI's and Anthropic's lists, MCP's tools/list, BFCL's rows, and bare ones."""

import json
import re

from nestling.dataset import Finding, Place
from nestling.formats import rasa_yaml
from nestling.formats.collector import Collector
from nestling.formats.documents import objects, plain
from nestling.formats.findings import Fault, shorten
from nestling.formats.format import Format
from nestling.formats.json_schema import SchemaReader
from nestling.formats.records import Record
from nestling.formats.source import Source
from nestling.formats.toolbox import DETAIL_LENGTH, Definition

LIST_KEYS = ("tools", "functions")

_SCHEMA_KEYS = ("parameters", "input_schema", "inputSchema")
_TELLTALE = re.compile(r"^[ -]*(tools|functions?|description|parameters|input_schema|inputSchema) *:", re.M)


class ToolReader:
    """Reads the tools of one file. A definition that its rows repeat is read once."""

    def __init__(self) -> None:
        self._schemas = SchemaReader()
        self._seen: set[str] = set()

    def read(self, record: Record, out: Collector) -> None:
        """One definition, or whatever holds a list of them."""
        if isinstance(record.get("result"), Record):
            record = record.record("result")
        if record.get("nextCursor"):
            out.warn("this is one page of an MCP server's tools; save the other pages too")
        if isinstance(record.get("function"), list):
            out.skip_others(record, "function", "id")
            out.each(record.records("function"), lambda own, out: self._define(own, out, may_differ=True))
        elif record.first_key(*LIST_KEYS):
            out.skip_others(record, *LIST_KEYS, "nextCursor")
            self.read_lists(record, out)
        else:
            self._define(record, out)

    def read_lists(self, record: Record, out: Collector) -> None:
        for key in LIST_KEYS:
            out.each(record.records(key), self._define)

    def _define(self, record: Record, out: Collector, may_differ: bool = False) -> None:
        written = json.dumps(record)
        if written in self._seen:
            return
        self._seen.add(written)
        if isinstance(record.get("function"), Record):
            record = record.record("function")
        elif record.get("type") not in (None, "function") and not record.first_key(*_SCHEMA_KEYS):
            if record["type"] == "object":
                raise Fault('a schema is not yet a tool; write {"name": …, "parameters": the schema}')
            out.warn("a tool is no function, and was left out", record.get("name") or record["type"])
            return
        if not (name := record.text("name")).strip():
            raise Fault("a tool has no name; give it one")
        out.toolbox.named.add(name)
        if not record.first_key(*_SCHEMA_KEYS):  # they may be under a key of some other library's
            out.skip_others(record, "name", "description", "type", "strict")
        description, schema = record.optional_name("description") or "", record.record(*_SCHEMA_KEYS)
        plain([name, description, schema])
        tool = self._schemas.tool(name, description, schema)
        place = Place(out.file, out.line)
        for message, detail in dict.fromkeys(self._schemas.warnings):
            out.findings.append(Finding("warning", message, place, shorten(detail, DETAIL_LENGTH)))
        out.toolbox.definitions.append(Definition(tool, place, may_differ))


def _is_definition(record: object) -> bool:
    if not isinstance(record, Record):
        return False
    if record.get("type") == "function" or _is_definition(record.get("function")):
        return True
    has_schema = any(isinstance(record.get(key), Record) for key in _SCHEMA_KEYS)
    return isinstance(record.get("name"), str) and (has_schema or record.keys() == {"name", "description"})


def _holds_tools(record: object) -> bool:
    if not isinstance(record, Record):
        return False
    lists = [record[key] for key in (*LIST_KEYS, "function") if isinstance(record.get(key), list)]
    return any(map(_is_definition, [record, *(item for items in lists for item in items)])) or _holds_tools(
        record.get("result")
    )


def _recognises(source: Source) -> bool:
    if source.is_json:
        return any(map(_holds_tools, source.sample))
    if not _TELLTALE.search(source.text) or re.search("^nlu *:", source.text, re.M):
        return False
    found = objects(source)
    is_yaml = source.path.suffix.lower() in (".yml", ".yaml") and not source.in_folder
    is_broken = is_yaml and any(isinstance(item, Fault) for item in found)
    return any(map(_holds_tools, found)) or (is_broken and not rasa_yaml.FORMAT.recognises(source))


FORMAT = Format("tools", _recognises, lambda source, out: out.each(objects(source), ToolReader().read))
