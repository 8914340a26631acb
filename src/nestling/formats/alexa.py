"""An Alexa skill's interaction models, one for each locale, which is its file's name."""

import re
from collections import defaultdict

from nestling.formats.amazon import SlotTypes, add_intent
from nestling.formats.collector import Collector
from nestling.formats.entities import Entity
from nestling.formats.format import Format
from nestling.formats.records import Record, at_line, holds
from nestling.formats.source import Source
from nestling.formats.templates.utterances import slot_type

_LOCALE = re.compile("[a-z]{2}[-_][A-Z]{2}")
_LITERAL = re.compile(r"\{([^{}|]*+)\|([^{}]*+)\}")  # {words|Slot}, as older skills give a slot its examples


def _recognises(source: Source) -> bool:
    return source.has_keys("interactionModel") or any(
        (isinstance(model := record.get("languageModel"), Record) and "intents" in model) or _is_bare(record)
        for record in source.sample
    )


def _is_bare(record: Record) -> bool:
    """The first skill builder saved the language model with nothing around it."""
    return holds(record.get("intents"), "name", "samples")


def _read(sources: list[Source], out: Collector) -> None:
    locales = {source.path.stem for source in sources if _LOCALE.fullmatch(source.path.stem)}
    others = locales - {out.choose_language(locales)} if locales else set()
    out.language = out.language or out.asked_language
    for source in sources:
        if source.path.stem not in others:
            with out.within(source.path):
                out.each(source.records(), _read_model)


def _read_model(record: Record, out: Collector) -> None:
    outer = record.record("interactionModel") if "interactionModel" in record else record
    outer = at_line(record.line, languageModel=outer) if _is_bare(outer) else outer
    out.skip_others(outer, "languageModel")
    model = outer.record("languageModel")
    out.skip_others(model, "invocationName", "intents", "types")
    entities: dict[str, Entity] = defaultdict(Entity)
    out.each(model.records("types"), lambda own, out: _read_type(own, entities[own.name("name")], out))
    types = SlotTypes(entities)
    out.each(model.records("intents"), lambda own, out: _read_intent(own, types, out))
    types.report_unused(out)


def _read_type(record: Record, entity: Entity, out: Collector) -> None:
    out.skip_others(record, "name", "values")
    for value in record.records("values"):
        if value.get("id"):
            out.skip("the ids of values")
        entity.add_value(value.record("name").name("value"), value.record("name").names("synonyms"))


def _read_intent(record: Record, types: SlotTypes, out: Collector) -> None:
    out.skip_others(record, "name", "samples", "slots")
    samples, fillers = record.names("samples"), {}
    for slot in record.records("slots"):
        with out.at(slot.line):
            if slot.get("samples"):
                out.skip("the samples of slots")
            fillers[slot.name("name")] = types.filler(slot.name("name"), slot.name("type"), out)
    literals: dict[str, Entity] = defaultdict(Entity)
    for words, name in (found for sample in samples for found in _LITERAL.findall(sample)):
        literals[name.strip()].add_value(words.strip())
    fillers |= {name: slot_type(entity.values) for name, entity in literals.items()}
    utterances = ((record.line, _LITERAL.sub(r"{\2}", sample)) for sample in samples)
    add_intent(record.name("name"), utterances, fillers, out)


FORMAT = Format("alexa", _recognises, lambda source, out: _read([source], out), read_together=_read)
