"""Azure's Conversational Language Understanding: a project's export, or a file of its utterances."""

from dataclasses import replace
from functools import partial

from nestling.formats.collector import Collector, intent, slot
from nestling.formats.entities import Entity
from nestling.formats.findings import Fault
from nestling.formats.format import Format
from nestling.formats.languages import is_same_language
from nestling.formats.offsets import Mark, Marked, from_utf16, read_marked
from nestling.formats.records import Record, holds
from nestling.formats.source import Source
from nestling.tree import Span

_ABOUT_THE_PROJECT = ("projectFileVersion", "api-version", "stringIndexType", "metadata")
_NAME_KEYS = ("category", "name", "entityName")  # the last two, and "examples", are the preview's
_UTTERANCE_KEYS = ("utterances", "examples")
# These prebuilt components are LUIS's entities under new names.
_FROM_LUIS = {
    "quantity.number": "luis/number",
    "quantity.ordinal": "luis/ordinalV2",
    "quantity.currency": "luis/money",
    "quantity.percentage": "luis/percentage",
    "quantity.temperature": "luis/temperature",
    "quantity.dimension": "luis/dimension",
    "datetime": "luis/datetimeV2",
}


def _recognises(source: Source) -> bool:
    if source.has_keys("assets"):
        return any(record.first_key(*_ABOUT_THE_PROJECT) for record in source.sample)
    if source.has_keys("text", "intent", "language", "dataset"):
        return True
    might_be = source.has_keys("text") and '"offset"' in source.text and '"category"' in source.text
    records = (record for record in source.records() if isinstance(record, Record)) if might_be else ()
    return any(holds(record.get("entities"), "category", "offset", "length") for record in records)


def _read(source: Source, out: Collector) -> None:
    if source.has_keys("text"):
        _read_utterances(list(source.records()), None, False, out)
    else:
        out.each(source.records(), _read_project)


def _read_project(project: Record, out: Collector) -> None:
    assets = project.record("assets")
    if "documents" in assets:
        raise Fault("this project's texts are in other files, which are not read; export a conversation one")
    out.skip_others(project, "assets", *_ABOUT_THE_PROJECT)
    out.skip_others(assets, "projectKind", "intents", "entities", _UTTERANCE_KEYS)
    utterances = assets.records(*_UTTERANCE_KEYS)
    in_utf16 = project.get("stringIndexType") == "Utf16CodeUnit"
    _read_utterances([*utterances], project.record("metadata").optional_name("language"), in_utf16, out)
    labels = {(node.kind, node.label) for example in out.examples for node in example.tree.walk()}
    for declared in assets.records("intents"):
        with out.at(declared.line):
            out.skip_others(declared, _NAME_KEYS)
            if ("intent", name := declared.name(*_NAME_KEYS)) not in labels and name != "None":
                out.warn("an intent has no examples", name)
    unmarked = []
    for declared in assets.records("entities"):
        with out.at(declared.line):
            name, entity = declared.name(*_NAME_KEYS), _entity(declared, out)
            entity.give_to(name, out)
            if ("slot", name) not in labels:  # so it has no learned component, and is found by the others
                unmarked.append(name)
    out.examples[:] = [replace(example, unmarked=tuple(unmarked)) for example in out.examples]


def _read_utterances(
    utterances: list[Record | Fault], usual_language: str | None, in_utf16: bool, out: Collector
) -> None:
    def language(utterance: Record | Fault) -> str:
        own = utterance.get("language") if isinstance(utterance, Record) else None
        return str(own or usual_language or "").lower()

    if held := set(map(language, utterances)) - {""}:
        chosen = out.choose_language(held)
        utterances = [own for own in utterances if language(own) in (chosen, "")]
    if in_utf16:
        out.each(utterances, lambda record, out: _add(from_utf16(_parse(record, out)), out))
    else:
        read_marked(utterances, _parse, out)


def _add(marked: Marked, out: Collector) -> None:
    out.add(marked.text, marked.root, [mark.span for mark in marked.marks])


def _parse(utterance: Record, out: Collector) -> Marked:
    out.skip_others(utterance, "text", "intent", "entities", "language", "dataset")
    if str(utterance.get("dataset")).lower() == "test":
        out.warn("an utterance of the test set was read with the others; to keep it out, remove it")
    marks = []
    for entity in utterance.records("entities"):
        out.skip_others(entity, _NAME_KEYS, "offset", "length")
        start = entity.integer("offset")
        marks.append(Mark(Span(slot(entity.name(*_NAME_KEYS)), start, start + entity.integer("length"))))
    marks.sort(key=lambda mark: str(mark.span.label))
    return Marked(utterance.text("text"), intent(utterance.optional_name("intent")), marks)


def _entity(declared: Record, out: Collector) -> Entity:
    out.skip_others(declared, _NAME_KEYS, "compositionSetting", "list", "prebuilts", "regex")
    entity, in_language = Entity(), partial(_in_language, out.language)
    for sublist in declared.record("list").records("sublists"):
        synonyms = in_language(sublist.records("synonyms"))
        entity.add_value(sublist.name("listKey"), [text for own in synonyms for text in own.names("values")])
    expressions = in_language(declared.record("regex").records("expressions"))
    entity.regexes = [expression.text("regexPattern") for expression in expressions]
    names = [prebuilt.name("category") for prebuilt in declared.records("prebuilts")]
    entity.types = [_FROM_LUIS.get(name.lower(), f"clu/{name}") for name in names]
    return entity


def _in_language(language: str | None, records: list[Record]) -> list[Record]:
    if language is None:
        return records
    return [own for own in records if is_same_language(own.optional_name("language") or language, language)]


FORMAT = Format("clu", _recognises, _read)
