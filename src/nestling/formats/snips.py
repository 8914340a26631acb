"""Snips dataset JSON: each utterance is a list of chunks, some of which fill a slot."""

from functools import partial

from nestling.dataset import LabelType, ListedValue
from nestling.formats.collector import Collector, intent, slot
from nestling.formats.format import Format
from nestling.formats.records import Record
from nestling.formats.source import Source
from nestling.tree import Span


def _recognises(source: Source) -> bool:
    return any(isinstance(record.get("intents"), Record) for record in source.sample)


def _read_dataset(dataset: Record, out: Collector) -> None:
    out.skip_others(dataset, "intents", "entities", "language")
    out.language = dataset.optional_name("language")
    intents, entities = dataset.record("intents"), dataset.record("entities")
    uses: dict[
        tuple[str, str], int
    ] = {}  # each slot, with the entity whose values fill it, and its first line
    for name in intents:
        with out.at(intents.line):
            out.skip_others(intents.record(name), "utterances")
            utterances = intents.record(name).records("utterances")
            if not utterances and "utterances" in intents.record(name):
                out.warn("an intent has no examples", name)
            out.each(utterances, partial(_read_utterance, name, uses))
    first: dict[str, str] = {}
    for (label, entity), line in uses.items():
        with out.at(line):
            earlier = first.setdefault(label, entity)
            if earlier != entity:
                message = (
                    "a slot is filled by two entities, but here has one type and one list in all intents"
                )
                out.warn(f"{message}; give it a name for each", f"{label}: {earlier}, {entity}")
            if entity.startswith("snips/"):
                out.types.append(LabelType(label, entity))
            _read_entity(label, entities.record(entity), out)
    used = {entity for _, entity in uses}
    out.skip(*(f"the entity {entity}" for entity in entities if entity not in used))


def _read_entity(label: str, entity: Record, out: Collector) -> None:
    exact = ["matching_strictness"] * (entity.get("matching_strictness") == 1)
    out.skip_others(entity, "data", "use_synonyms", "automatically_extensible", *exact)
    if entity.get("automatically_extensible") is False:
        with out.at(entity.line):
            message = (
                "an entity is not automatically_extensible, but its slot is also found for unlisted words"
            )
            out.warn(f"{message}; it then has no value", label)
    for entry in entity.records("data"):
        out.skip_others(entry, "value", "synonyms")
        synonyms = entry.names("synonyms")
        if synonyms and entity.get("use_synonyms") is False:
            out.skip("synonyms under use_synonyms: false")
            synonyms = []
        out.values.append(ListedValue(label, entry.name("value"), tuple(synonyms)))


def _read_utterance(name: str, uses: dict[tuple[str, str], int], utterance: Record, out: Collector) -> None:
    out.skip_others(utterance, "data")
    pieces, spans, position = [], [], 0
    for chunk in utterance.records("data"):
        out.skip_others(chunk, "text", "slot_name", "entity")
        pieces.append(chunk.text("text"))
        if label := chunk.optional_name("slot_name", "entity"):
            spans.append(Span(slot(label), position, position + len(pieces[-1])))
            uses.setdefault((label, chunk.name("entity", "slot_name")), chunk.line)
        position += len(pieces[-1])
    out.add("".join(pieces), intent(name), spans)


FORMAT = Format("snips", _recognises, lambda source, out: out.each(source.records(), _read_dataset))
