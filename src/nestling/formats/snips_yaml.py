"""Snips's YAML: a document for each intent or entity. An intent's entities may be in another file."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import cycle
from typing import NamedTuple

from nestling.dataset import Place
from nestling.formats import snips
from nestling.formats.collector import Collector
from nestling.formats.entities import Entity, EntityUses
from nestling.formats.findings import Fault
from nestling.formats.format import Format
from nestling.formats.records import Record, at_line
from nestling.formats.source import Source
from nestling.formats.yaml_nodes import Node, compose, fields_of, line_of, only_once

_TELLTALE = re.compile(
    r"""^(- +| {0,2})["']?type["']? *: *["']?(?i:intent|entity)["']? *(#.*)?$""", re.MULTILINE
)
_SLOT = re.compile(r"\[(?P<name>[^\[\]:]++)(?::(?P<entity>[^\[\]]++))?\](?:\((?P<words>[^\[)]*+)\))?")
_NO = ("no", "false", "off")
# For a slot with no words, as Snips too fills it.
_STAND_INS = {
    "snips/number": ["3", "twenty two", "150"],
    "snips/ordinal": ["first", "3rd", "tenth"],
    "snips/datetime": ["tomorrow at 9pm", "on Monday", "at 4:30 pm", "today"],
    "snips/date": ["tomorrow", "on Monday", "June 3rd"],
    "snips/time": ["at 4:30 pm", "at noon", "at 7"],
    "snips/datePeriod": ["next week", "in January"],
    "snips/timePeriod": ["tonight", "from 5 to 7 pm"],
    "snips/duration": ["ten minutes", "2 hours", "half an hour"],
    "snips/amountOfMoney": ["$10", "six euros"],
    "snips/temperature": ["19 degrees", "70 degrees fahrenheit"],
    "snips/percentage": ["25%", "twenty percent"],
}


class _Utterance(NamedTuple):
    intent: str
    chunks: list[Record]  # as Snips's JSON has them
    place: Place


def _recognises(source: Source) -> bool:
    if source.is_json or not _TELLTALE.search(source.text):
        return False
    return re.search("^(nlu|intents) *:", source.text, re.MULTILINE) is None  # where it is only metadata


def _read(sources: list[Source], out: Collector) -> None:
    utterances: list[_Utterance] = []
    entities: dict[str, Entity] = defaultdict(Entity)
    closed: dict[str, Place] = {}
    for source in sources:
        with out.within(source.path):
            seen: set[int] = set()
            for node in _documents(source):
                with out.at(line_of(node)):
                    fields = fields_of(only_once(node, seen), "'type: intent'")
                    kind, name = _text(fields, "type").lower(), _text(fields, "name")
                    if kind == "intent":
                        utterances += _read_intent(name, fields, seen, out)
                    elif kind == "entity":
                        _read_entity(entities[name], fields, seen, out)
                        if _is_off(fields, snips.OPEN):
                            closed[name] = Place(out.file, out.line)
                    else:
                        raise Fault("'type' must be 'intent' or 'entity'", kind)
    uses, fillers = EntityUses(snips.BUILT_IN_PREFIX), _fillers(utterances, entities)
    for name, chunks, place in utterances:
        with out.within(place.file), out.at(place.line):
            for chunk in chunks:
                if chunk["text"] is None:
                    chunk["text"] = _fill(chunk, fillers, out)
            snips.read_utterance(name, uses, at_line(place.line or 0, data=chunks), out)
    snips.report_closed(closed, uses, out)
    uses.declare(entities, out)


def _documents(source: Source) -> Iterator[Node]:
    for document in compose(source.text, "indent evenly, and put an utterance that starts with [ in quotes"):
        if document.value:
            yield from document.value if document.id == "sequence" else [document]


def _text(fields: dict[str, Node], key: str) -> str:
    if key not in fields or fields[key].id != "scalar" or not fields[key].value.strip():
        raise Fault(f"{key!r} is missing or empty; add it")
    return str(fields[key].value)


def _items(fields: dict[str, Node], key: str, seen: set[int]) -> list[Node]:
    if key not in fields or not fields[key].value:
        return []
    if fields[key].id != "sequence":
        raise Fault(f"{key!r} must hold a list; start each item with '- '", line=line_of(fields[key]))
    return list(only_once(fields[key], seen).value)


def _is_off(fields: dict[str, Node], key: str) -> bool:
    return key in fields and _text(fields, key).lower() in _NO


def _read_intent(name: str, fields: dict[str, Node], seen: set[int], out: Collector) -> list[_Utterance]:
    out.skip(*(key for key in fields if key not in ("type", "name", "slots", "utterances")))
    slots = (fields_of(slot, "'- name: to' and 'entity: city'") for slot in _items(fields, "slots", seen))
    entity_of = {_text(slot, "name"): _text(slot, "entity") for slot in slots}
    if not (items := _items(fields, "utterances", seen)):
        out.warn("an intent has no examples", name)
    read = []
    for item in items:
        with out.at(line_of(item)):
            if only_once(item, seen).id != "scalar":
                raise Fault("an utterance is read by YAML as a list or as keys; put it in quotes")
            read.append(
                _Utterance(name, _chunks(item.value.strip(), line_of(item)), Place(out.file, out.line))
            )
    chunks = [chunk for utterance in read for chunk in utterance.chunks if "slot_name" in chunk]
    for chunk in chunks:  # `[slot:entity]` need be said only once
        if chunk["entity"]:
            entity_of.setdefault(chunk["slot_name"], chunk["entity"])
    for chunk in chunks:
        chunk["entity"] = chunk["entity"] or entity_of.get(chunk["slot_name"], chunk["slot_name"])
    return read


def _chunks(utterance: str, line: int) -> list[Record]:
    chunks, end = [], 0
    for slot in _SLOT.finditer(utterance):
        chunks.append(at_line(line, text=utterance[end : slot.start()]))
        entity = slot["entity"] and slot["entity"].strip()
        chunks.append(at_line(line, text=slot["words"], slot_name=slot["name"].strip(), entity=entity))
        end = slot.end()
        if slot["words"] is None and utterance.startswith("(", end):
            raise Fault("a slot's words are not closed; write it as [slot](words)", utterance)
    chunks.append(at_line(line, text=utterance[end:]))
    if any("[" in chunk["text"] for chunk in chunks[::2]):
        raise Fault("a slot's name is not closed; write it as [slot](words)", utterance)
    return chunks


def _read_entity(entity: Entity, fields: dict[str, Node], seen: set[int], out: Collector) -> None:
    strictness = fields.get("matching_strictness")
    exact = ["matching_strictness"] * (strictness is not None and strictness.value in ("1", "1.0"))
    used = ("type", "name", "values", "use_synonyms", snips.OPEN, *exact)
    out.skip(*(key for key in fields if key not in used))
    for item in _items(fields, "values", seen):
        with out.at(line_of(item)):
            texts = only_once(item, seen).value if item.id == "sequence" else [item]
            if not texts or any(text.id != "scalar" for text in texts):
                raise Fault("a value must be words, or a list of them: [value, synonym, …]")
            value, *synonyms = (text.value for text in texts)
            if synonyms and _is_off(fields, "use_synonyms"):
                out.skip(snips.UNUSED_SYNONYMS)
                synonyms = []
            entity.add_value(value, synonyms)


def _fillers(utterances: list[_Utterance], entities: dict[str, Entity]) -> dict[str, Iterator[str]]:
    """For each entity, its ways to be said, in turn."""
    said: dict[str, list[str]] = defaultdict(list)
    for name, entity in entities.items():
        said[name] += [text for entry in entity.values for text in (str(entry.value), *entry.synonyms)]
    for chunk in (chunk for utterance in utterances for chunk in utterance.chunks):
        if "entity" in chunk and chunk["text"]:
            said[chunk["entity"]].append(chunk["text"])
    return {name: cycle(texts) for name, texts in (*_STAND_INS.items(), *said.items()) if texts}


def _fill(chunk: Record, fillers: dict[str, Iterator[str]], out: Collector) -> str:
    if chunk["entity"] not in fillers:
        remedy = "write it as [slot](words), or name its entity's file too"
        raise Fault(f"a slot has no words, and its entity no values; {remedy}", chunk["slot_name"])
    words = next(fillers[chunk["entity"]])
    out.warn("a slot has no words, and was given a value of its entity", f"{chunk['slot_name']}: {words}")
    return words


FORMAT = Format("snips-yaml", _recognises, lambda source, out: _read([source], out), read_together=_read)
