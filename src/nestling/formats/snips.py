"""Snips's datasets and benchmark files: each utterance is a list of chunks, some of which fill a slot."""

from functools import partial

from nestling.dataset import Place
from nestling.formats.collector import Collector, intent, slot
from nestling.formats.entities import Entity, EntityUses
from nestling.formats.format import Format
from nestling.formats.records import Record, holds
from nestling.formats.source import Source
from nestling.tree import Span

BUILT_IN_PREFIX = "snips/"
OPEN = "automatically_extensible"
UNUSED_SYNONYMS = "synonyms under use_synonyms: false"


def _recognises(source: Source) -> bool:
    return any(isinstance(record.get("intents"), Record) or _is_benchmark(record) for record in source.sample)


def _is_benchmark(record: Record) -> bool:
    """Such a file has only the utterances, under each intent's name."""
    lists = list(record.values())
    has_chunks = any(holds(own, "data") and holds(own[0]["data"], "text") for own in lists)
    return has_chunks and all(holds(own, "data") or own == [] for own in lists)


def _read_record(record: Record, out: Collector) -> None:
    uses = EntityUses(BUILT_IN_PREFIX)
    if _is_benchmark(record):
        for name in record:
            _read_intent(name, record.records(name), uses, out)
        return
    out.skip_others(record, "intents", "entities", "language")
    out.language = record.optional_name("language")
    intents, entities = record.record("intents"), record.record("entities")
    for name in intents:
        with out.at(intents.line):
            out.skip_others(intents.record(name), "utterances")
            if "utterances" in intents.record(name):
                _read_intent(name, intents.record(name).records("utterances"), uses, out)
    _declare_entities(entities, uses, out)


def _read_intent(name: str, utterances: list[Record], uses: EntityUses, out: Collector) -> None:
    if not utterances:
        out.warn("an intent has no examples", name)
    out.each(utterances, partial(read_utterance, name, uses))


def _declare_entities(entities: Record, uses: EntityUses, out: Collector) -> None:
    read, closed = dict.fromkeys(entities, Entity()), {}
    for name in dict.fromkeys(name for _, name in uses.places if name in entities):
        with out.at(entities.line):
            read[name] = _read_entity(entities.record(name), out)
            if entities.record(name).get(OPEN) is False:
                closed[name] = Place(out.file, entities.record(name).line)
    report_closed(closed, uses, out)
    uses.declare(read, out)


def report_closed(closed: dict[str, Place], uses: EntityUses, out: Collector) -> None:
    message = f"an entity is not {OPEN}, but its slot is also found for unlisted words; it then has no value"
    for label, name in uses.places:
        if name in closed:
            with out.within(closed[name].file), out.at(closed[name].line):
                out.warn(message, label)


def _read_entity(record: Record, out: Collector) -> Entity:
    exact = ["matching_strictness"] * (record.get("matching_strictness") == 1)
    out.skip_others(record, "data", "use_synonyms", OPEN, *exact)
    entity = Entity()
    for entry in record.records("data"):
        out.skip_others(entry, "value", "synonyms")
        synonyms = entry.names("synonyms")
        if synonyms and record.get("use_synonyms") is False:
            out.skip(UNUSED_SYNONYMS)
            synonyms = []
        entity.add_value(entry.name("value"), synonyms)
    return entity


def read_utterance(name: str, uses: EntityUses, utterance: Record, out: Collector) -> None:
    out.skip_others(utterance, "data")
    pieces, spans, position = [], [], 0
    for chunk in utterance.records("data"):
        out.skip_others(chunk, "text", "slot_name", "entity")
        pieces.append(chunk.text("text"))
        if label := chunk.optional_name("slot_name", "entity"):
            spans.append(Span(slot(label), position, position + len(pieces[-1])))
            uses.note(label, chunk.name("entity", "slot_name"), out, chunk.line)
        position += len(pieces[-1])
    out.add("".join(pieces), intent(name), spans)


FORMAT = Format("snips", _recognises, lambda source, out: out.each(source.records(), _read_record))
