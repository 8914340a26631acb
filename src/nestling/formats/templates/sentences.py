"""Files of templates: both of Home Assistant's layouts, and the short form, a pared-down classic one."""

import re
from collections.abc import Iterator
from typing import Any

from nestling.dataset import Place, WrittenTemplate
from nestling.formats.collector import Collector
from nestling.formats.documents import objects
from nestling.formats.findings import Fault
from nestling.formats.format import Format
from nestling.formats.languages import is_same_language
from nestling.formats.records import Record, at_line
from nestling.formats.source import Source
from nestling.formats.templates.definitions import DEFINING_KEYS, read_definitions, template_of, value_of
from nestling.formats.templates.layouts import INTENTS_FILE, Layout, document_of
from nestling.formats.templates.syntax import MAX_TEMPLATE_LENGTH, checked_name
from nestling.templates.grammar import Definitions

# What Home Assistant says in reply, and how hassil matches, have no bearing on what is drawn.
_FILE_KEYS = (*DEFINING_KEYS, "language", "intents", "data", "responses", "settings")
_BLOCK_KEYS = (
    *DEFINING_KEYS,
    *("sentences", "slots", "inferred_domain", "name_domains", "requires_context", "excludes_context"),
    *("response", "example", "speech_to_phrase", "required_keywords", "settings", "metadata"),
)
_LANGUAGE = re.compile(r"""^language *: *["']?([A-Za-z][\w-]*)""", re.MULTILINE)


def _read(source: Source, out: Collector) -> None:
    if _is_catalogue(source) or is_in_another_language(source, out):
        return
    document = document_of(source, out)
    record, lines = document.record, _Lines(source)
    out.language = record.optional_name("language") or out.asked_language
    out.definitions.append(document.definitions)
    out.skip_others(record, *_FILE_KEYS)
    layout = Layout(source, out, is_current="data" in record)
    intents = (
        at_line(record.line, **{layout.intent: record}) if "data" in record else record.record("intents")
    )
    scopes = (document.definitions, *layout.scopes()) if intents else ()
    for intent, written in intents.items():
        with out.at(intents.line):
            blocks = list(_blocks(written, intents.line))
            if not any(block.get("sentences") for block in blocks):
                out.warn("an intent has no templates, and is not learnt", intent)
            for block in blocks:
                with out.at(block.line):
                    _read_block(checked_name(intent), block, scopes, layout, lines, out)


def is_in_another_language(source: Source, out: Collector) -> bool:
    """Told without parsing, since Home Assistant's folders hold dozens of languages."""
    if found := _LANGUAGE.search(source.text):
        out.language = found[1]
    return bool(found and out.asked_language and not is_same_language(out.asked_language, found[1]))


def _blocks(written: Any, line: int) -> Iterator[Record]:
    """In the short form, an intent holds its templates with no block around them."""
    if isinstance(written, Record):
        yield from written.records("data") if "data" in written else [written]
    elif isinstance(written, list):
        yield at_line(line, sentences=[item for item in written if not _is_block(item)])
        yield from filter(_is_block, written)
    else:
        yield at_line(line, sentences=written)


def _is_block(item: object) -> bool:
    """To YAML, an unquoted `- {room}` is an object too."""
    return isinstance(item, Record) and any(own is not None for own in item.values())


class _Lines:
    """Finds a template's own line, where the parser tells only its block's."""

    _LOOKED_AHEAD = 200

    def __init__(self, source: Source) -> None:
        self._lines, self._last = [line[: 2 * MAX_TEMPLATE_LENGTH] for _, line in source.lines()], 0

    def find(self, template: object, block_line: int) -> int:
        for start in (max(self._last, block_line - 1), block_line - 1):
            for index, line in enumerate(self._lines[start : start + self._LOOKED_AHEAD], start):
                if line.strip().removeprefix("-").strip(" \"'") == template or f'"{template}"' in line:
                    self._last = index + 1
                    return index + 1
        return block_line


def _read_block(
    intent: str, block: Record, scopes: tuple[Definitions, ...], layout: Layout, lines: _Lines, out: Collector
) -> None:
    if "sentences" not in block:
        raise Fault(
            "a block needs 'sentences'; if this is a template with a colon, quote it", ", ".join(block)
        )
    out.skip_others(block, *_BLOCK_KEYS)
    if block.first_key(*DEFINING_KEYS):
        scopes = (read_definitions(block, out), *scopes)
    fixed = {checked_name(name): value_of(value, name) for name, value in block.record("slots").items()}
    if domain := block.optional_name("inferred_domain"):
        fixed["domain"] = domain
    required = dict(block.record("requires_context"))
    if domains := block.get("name_domains"):
        required["domain"] = layout.domain_group(domains) if isinstance(domains, str) else domains
    contexts = _context(required), _context(block.record("excludes_context"))
    written = block["sentences"]
    texts = filter(None, map(str.strip, written.split("\n"))) if isinstance(written, str) else None
    for text in texts or block.sequence("sentences"):
        with out.at(lines.find(text, block.line)):
            place = Place(out.file, out.line)
            out.templates.append(
                WrittenTemplate(intent, template_of(text), place, scopes, out.language, fixed, *contexts)
            )


def _context(written: dict[str, Any]) -> tuple[tuple[str, tuple[object, ...]], ...]:
    """A key with no value asks for something of the speaker's, such as the room, and rules nothing out."""
    found = {key: own.get("value") if isinstance(own, Record) else own for key, own in written.items()}
    return tuple(
        (key, tuple(value_of(value, key) for value in (own if isinstance(own, list) else [own])))
        for key, own in found.items()
        if own not in (None, [])
    )


def _is_catalogue(source: Source) -> bool:
    return source.path.name == INTENTS_FILE and _has_line(source, " +slot_combinations *:")


def _has_line(source: Source, start: str) -> bool:
    return re.search(f"^{start}", source.text, re.MULTILINE) is not None


def _holds_templates(intents: object) -> bool:
    """Rasa's domain, and Snips, have `intents` too."""
    return isinstance(intents, Record) and any(
        bool(own.keys() & {"data", "sentences"}) if isinstance(own, Record) else isinstance(own, list | str)
        for own in intents.values()
    )


def _recognises(source: Source) -> bool:
    if source.is_json:
        return any(_holds_templates(record.get("intents")) for record in source.sample[:1])
    if _has_line(source, "nlu *:"):
        return False
    if _has_line(source, "(intents|data) *:") and _has_line(source, "[ -]+sentences *:"):
        return True
    if _has_line(source, "intents *: *(#.*)?\n(?: *(#.*)?\n){0,99} +[^-#\\s]|^intents *: *\\{"):
        return any(isinstance(own, Fault) or _holds_templates(own.get("intents")) for own in objects(source))
    if _LANGUAGE.search(source.text) and _has_line(source, "responses *: *\n +(intents|errors) *:"):
        return True
    return _has_line(source, "(expansion_rules|lists) *: *(#.*)?\n(?! *-)") or _is_catalogue(source)


FORMAT = Format("templates", _recognises, _read)
