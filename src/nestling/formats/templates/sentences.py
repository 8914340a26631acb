"""Files of templates: both of Home Assistant's layouts, and the short form, a pared-down classic one."""

import re
from dataclasses import replace
from typing import Any

from nestling.dataset import Place, WrittenTemplate
from nestling.formats.collector import Collector
from nestling.formats.documents import line_of_key
from nestling.formats.findings import Fault
from nestling.formats.format import Format
from nestling.formats.languages import LANGUAGE_CODE
from nestling.formats.records import Record, at_line
from nestling.formats.source import Source
from nestling.formats.templates.definitions import DEFINING_KEYS, read_definitions
from nestling.formats.templates.layouts import Layout, document_of
from nestling.formats.templates.lines import numbered_items
from nestling.formats.templates.lists import optional_value, value_of
from nestling.formats.templates.recognition import is_catalogue, is_in_another_language, is_of_templates
from nestling.formats.templates.syntax import checked_name, template_of
from nestling.templates.grammar import Definitions, Value

# What Home Assistant says in reply, and how hassil matches, have no bearing on what is drawn.
_FILE_KEYS = (*DEFINING_KEYS, "language", "intents", "data", "responses", "settings")
_BLOCK_KEYS = (
    *DEFINING_KEYS,
    *("sentences", "slots", "inferred_domain", "name_domains", "requires_context", "excludes_context"),
    *("response", "example", "speech_to_phrase", "required_keywords", "settings", "metadata"),
)
_SHAPE = "under 'intents:', write each intent's name and a colon, with no dash, and its templates below that"
_LIKELY_SLIPS = {
    r"\uff08[^\uff08\uff09]*\||[\uff5b\uff5c]": "a full-width bracket or bar is text; type it in ASCII",
    r"\([^\W\d]+( ?/ ?[^\W\d]+)+\)": "a slash in a template is text; for a choice, write (a|b)",
    r"(?<!\S)\[[\w ]+\]\(\w+\)": "[words](slot) is no slot in a template; write {slot}, and give it a list",
}


def _read(source: Source, out: Collector) -> None:
    if is_catalogue(source) or is_in_another_language(source, out):
        return
    document = document_of(source, out)
    record = document.record
    out.language = record.optional_name("language") or out.asked_language
    if out.language and not LANGUAGE_CODE.fullmatch(out.language):
        message = "the language must be a code such as 'en', 'de' or 'es-MX'"
        raise Fault(message, out.language, line_of_key(record, "language"))
    out.definitions.append(document.definitions)
    out.skip_others(record, *_FILE_KEYS)
    layout = Layout(source, out, is_current="data" in record)
    if not isinstance(record.get("intents"), Record | None):
        raise Fault(_SHAPE, line=line_of_key(record, "intents"))
    intents = (
        at_line(record.line, **{layout.intent: record}) if "data" in record else record.record("intents")
    )
    scopes = (document.definitions, *layout.scopes()) if intents else ()
    for intent in intents:
        with out.at(line_of_key(intents, intent)):
            _read_intent(intents, intent, scopes, layout, out)


def _read_intent(
    intents: Record, name: str, scopes: tuple[Definitions, ...], layout: Layout, out: Collector
) -> None:
    """In the short form, an intent holds its templates with no block around them."""
    own = intents[name]
    if name in DEFINING_KEYS and isinstance(own, Record) and not own.first_key("data", "sentences"):
        raise Fault(f"'{name}' is indented as an intent; move it to the start of its line")
    if isinstance(own, Record) and "data" in own:
        items = [(block.line, block) for block in own.records("data")]
    else:
        items = list(numbered_items(intents, name))
    bare = WrittenTemplate(checked_name(name), "", Place(out.file), scopes, out.language)
    count = len(out.templates) + out.error_count
    for line, item in items:
        if not _is_block(item):
            _add(bare, line, item, out)
    for _, item in items:
        if _is_block(item):
            with out.at(item.line):
                _read_block(bare, item, layout, out)
    if len(out.templates) + out.error_count == count:
        out.warn("an intent has no templates, and is not learnt", name)


def _is_block(item: object) -> bool:
    """To YAML, an unquoted `- {room}` is an object too."""
    return isinstance(item, Record) and ("sentences" in item or any(own is not None for own in item.values()))


def _read_block(bare: WrittenTemplate, block: Record, layout: Layout, out: Collector) -> None:
    if "sentences" not in block:
        remedy = "put its templates under that key, or if this is a template with a colon, quote it"
        raise Fault(f"a block needs 'sentences'; {remedy}", ", ".join(block))
    out.skip_others(block, *_BLOCK_KEYS)
    own_scopes = [read_definitions(block, out)] if block.first_key(*DEFINING_KEYS) else []
    required = dict(block.record("requires_context"))
    if domains := block.get("name_domains"):
        required["domain"] = layout.domain_group(domains) if isinstance(domains, str) else domains
    shared = replace(
        bare,
        scopes=(*own_scopes, *bare.scopes),
        fixed_slots=_fixed_slots(block, out),
        required=_context(required),
        excluded=_context(block.record("excludes_context")),
    )
    for line, item in numbered_items(block, "sentences"):
        _add(shared, line, item, out)


def _add(shared: WrittenTemplate, line: int, written: Any, out: Collector) -> None:
    with out.at(line):
        out.templates.append(replace(shared, expression=template_of(written), place=Place(out.file, line)))
        for pattern, message in _LIKELY_SLIPS.items():
            if re.search(pattern, str(written)):
                out.warn(message, written)


def _fixed_slots(block: Record, out: Collector) -> dict[str, Value]:
    fixed = {}
    for name, written in block.record("slots").items():
        if (value := optional_value(written, name, out)) is not None:
            fixed[checked_name(name)] = value
    if domain := block.optional_name("inferred_domain"):
        fixed["domain"] = domain
    return fixed


def _context(written: dict[str, Any]) -> tuple[tuple[str, tuple[object, ...]], ...]:
    """A key with no value asks for something of the speaker's, such as the room, and rules nothing out."""
    found = {key: own.get("value") if isinstance(own, Record) else own for key, own in written.items()}
    return tuple(
        (key, tuple(value_of(value, key) for value in (own if isinstance(own, list) else [own])))
        for key, own in found.items()
        if own not in (None, [])
    )


FORMAT = Format("templates", is_of_templates, _read)
