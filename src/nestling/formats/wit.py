"""A Wit.ai app: its export, from before or after 2020, or a file of its utterances."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from nestling.formats.collector import Collector, intent, slot
from nestling.formats.documents import plain
from nestling.formats.entities import Entity, EntityUses
from nestling.formats.findings import Fault
from nestling.formats.folders import Folder
from nestling.formats.format import FolderFormat, Format
from nestling.formats.offsets import Mark, Marked, inside, read_marked
from nestling.formats.records import Record, holds
from nestling.formats.source import Source
from nestling.tree import NO_INTENT, Span, assemble

_BUILT_IN_PREFIX = "wit/"
_UTTERANCE_FILES = ("utterances/*.json", "expressions.json", "expressions-*.json")
_INNER_KEYS = ("entities", "subentities")


def _recognises(source: Source) -> bool:
    is_list = source.has_keys("text", "entities", "traits")
    return is_list or any(_is_export(record) or _is_older_export(record) for record in source.sample)


def _is_export(record: Record) -> bool:
    rows = record.get("utterances")
    return holds(rows, "traits") or (len(record) == 1 and holds(rows, "text", "entities"))


def _is_older_export(record: Record) -> bool:
    if record.keys() != {"data"} or not holds(rows := record["data"], "text"):
        return False
    return any(isinstance(row, Record) and holds(row.get("entities"), "entity", "value") for row in rows)


def _roots(folder: Folder) -> Iterator[Path]:
    for pattern in _UTTERANCE_FILES:
        for path in folder.find(f"**/{pattern}"):
            if (source := folder.peek(path)) and _recognises(source):
                yield path.parents[pattern.count("/")]


def _read_app(folder: Folder, out: Collector) -> None:
    # In the order of their numbers, where 10 follows 9.
    files = sorted((path for own in _UTTERANCE_FILES for path in folder.find(own)), key=lambda p: len(p.name))
    lists, app = folder.find("entities/*.json"), folder.spelt(folder.path / "app.json")
    names = folder.find("intents/*.json")
    unused = folder.find("traits/*.json") + folder.find("actions.json") + folder.find("stories.json")
    folder.pass_over([*files, *lists, app, *names, *unused])
    out.skip(*(path.relative_to(folder.path).parts[0] for path in unused))
    language = None
    with out.within(app):
        language = _unwrapped(folder.record(app)).optional_name("lang") if app in folder else None
    if language:
        out.choose_language([language])
    uses, entities = EntityUses(_BUILT_IN_PREFIX), defaultdict[str, Entity](Entity)
    for path in files:
        with out.within(path):
            _read_utterances(folder.load(path), uses, out)
    _mark_out_of_scope(out)
    taught = {example.tree.label for example in out.examples}
    for path in names:
        with out.within(path):
            if (name := _split(folder.record(path).name("name"))[0]) not in taught:
                out.warn("an intent has no examples", name)
    for path in lists:
        with out.within(path):
            _read_entity(_unwrapped(folder.record(path)), entities)
    uses.declare(entities, out)


def _read_file(source: Source, out: Collector) -> None:
    uses = EntityUses(_BUILT_IN_PREFIX)
    _read_utterances(source, uses, out)
    _mark_out_of_scope(out)
    uses.declare({}, out)


def _unwrapped(record: Record) -> Record:
    return record.record("data") if "data" in record else record


def _read_utterances(source: Source, uses: EntityUses, out: Collector) -> None:
    utterances: list[Record | Fault] = []
    for record in source.records():
        if isinstance(record, Record) and "text" not in record:
            utterances += record.records("utterances", "data")
            out.skip_others(record, ("utterances", "data"))
        else:
            utterances.append(record)
    read_marked(utterances, partial(_parse, uses), out)


def _mark_out_of_scope(out: Collector) -> None:
    """Wit.ai saves an utterance that is marked so with no intent."""
    if any(example.tree.label for example in out.examples):
        for index, example in enumerate(out.examples):
            if example.tree.full_label == NO_INTENT and not example.tree.children:
                tree = assemble(example.tree.text, intent("None"), ())
                out.examples[index] = replace(example, tree=tree)


def _parse(uses: EntityUses, utterance: Record, out: Collector) -> Marked:
    out.skip_others(utterance, "text", "intent", "entities")
    text, given = utterance.text("text"), utterance.get("intent")
    name = given.name("name") if isinstance(given, Record) else utterance.optional_name("intent")
    names = [name] if name else []
    marks: list[Mark] = []
    for entity in utterance.records("entities"):
        if entity.get("entity") == "intent":  # as older exports have it
            names += filter(None, [_value(entity)])
        elif entity.first_key("start", "end"):
            marks += _marks(entity, text, None, uses, out)
        else:
            out.skip("traits")
    return Marked(text, out.one_intent([[_split(name)[0] for name in names]]), marks, parents_first=True)


def _marks(
    entity: Record, text: str, parent: Span | None, uses: EntityUses, out: Collector
) -> Iterator[Mark]:
    out.skip_others(entity, ("entity", "name"), _INNER_KEYS, "id", "role", "start", "end", "body", "value")
    label, kind, role = _split(entity.name("entity", "name"))
    role = entity.optional_name("role") or role
    start, end, quote = entity.integer("start"), entity.integer("end"), entity.optional_name("body")
    if parent is not None:
        start, end = inside(parent, start, end, quote, text, entity.line)
    # "tomorrow" had its value for one day, and a built-in type gives the others.
    value = None if kind.startswith(_BUILT_IN_PREFIX) else _value(entity)
    span = Span(slot(label, None if role == label else role), start, end, value=value)
    uses.note(label, kind, out, entity.line)
    yield Mark(span, quote)
    for inner in entity.records(*_INNER_KEYS):
        yield from _marks(inner, text, span, uses, out)


def _split(written: str) -> tuple[str, str, str | None]:
    """The label, entity and role in `wit$datetime:from` or `room:room`."""
    name, _, role = written.partition(":")
    label = re.sub("^wit[$/]", "", name)
    return label, name if label == name else _BUILT_IN_PREFIX + label, role or None


def _value(entity: Record) -> str | None:
    """An older export has it as JSON, inside a text."""
    value = entity.get("value")
    if isinstance(value, str) and value.startswith('"'):
        with suppress(ValueError):
            value = json.loads(value)
    return plain(value) if isinstance(value, str) and value.strip() else None


def _read_entity(record: Record, entities: dict[str, Entity]) -> None:
    _, name, _ = _split(record.name("name"))
    if name == "intent" or record.get("lookups") == ["trait"] or record.get("builtin") is True:
        return
    for keyword in record.records("keywords", "values"):
        entities[name].add_value(keyword.name("keyword", "value"), keyword.names("synonyms", "expressions"))


FOLDER_FORMAT = FolderFormat("wit", _roots, _read_app)
FORMAT = Format("wit", _recognises, _read_file)
