"""An Alexa skill's interaction models, one for each locale, which its file's name or its folder's gives."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from nestling.dataset import Place
from nestling.formats.amazon import Slot, SlotTypes, add_intent
from nestling.formats.collector import Collector
from nestling.formats.entities import Entity
from nestling.formats.folders import Folder
from nestling.formats.format import FolderFormat, Format
from nestling.formats.records import Record, at_line, holds
from nestling.formats.source import Source
from nestling.formats.templates.utterances import slot_type

_LANGUAGES = "(ar|de|en|es|fr|hi|it|ja|nl|pt)"  # Alexa's
_LOCALE = "[a-z]{2}[-_][A-Z]{2}"
_LOCALE_IN_NAME = re.compile(rf"(?<![A-Za-z]){_LOCALE}$|(?i:^{_LANGUAGES}([-_][a-z]{{2}})?$)")
_LITERAL = re.compile(r"\{([^{}|]*+)\|([^{}]*+)\}")  # {words|Slot}, as older skills give a slot its examples


def _recognises(source: Source) -> bool:
    return source.has_keys("interactionModel") or any(
        (isinstance(model := record.get("languageModel"), Record) and "intents" in model) or _is_bare(record)
        for record in source.sample
    )


def _is_bare(record: Record) -> bool:
    """The first skill builder saved the language model with nothing around it."""
    return holds(record.get("intents"), "name", "samples")


def _locale(source: Source) -> str | None:
    """As in `en-US.json`, `model_en-US.json`, `en.json` or `en-US/model.json`."""
    found = _LOCALE_IN_NAME.search(source.path.stem) or re.fullmatch(_LOCALE, source.path.parent.name)
    return found[0] if found else None


def _skills(folder: Folder) -> Iterator[Path]:
    for path in folder.find("**/skill.json"):
        if (source := folder.peek(path)) and (
            source.has_keys("manifest") or source.has_keys("skillManifest")
        ):
            is_packaged = path.parent.name == "skill-package" and path.parent != folder.path
            yield path.parents[1] if is_packaged else path.parent


def _pass_over_code(skill: Folder, out: Collector) -> None:
    """Its JSON would be taken for value lists. The models are left to be read as files."""
    skill.pass_over(skill.find("**/skill.json") + skill.find("ask-resources.json"))
    if code := skill.find("lambda/**"):
        skill.pass_over(code)
        out.skip("lambda")


def _read(sources: list[Source], out: Collector) -> None:
    locales = set(filter(None, map(_locale, sources)))
    others = locales - {out.choose_language(locales)} if locales else set()
    out.language = out.language or out.asked_language
    for source in sources:
        if _locale(source) not in others:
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
    samples, slots = record.names("samples"), []
    for slot in record.records("slots"):
        with out.at(slot.line):
            if slot.get("samples"):
                out.skip("the samples of slots")
            slots.append(
                Slot(slot.name("name"), slot.optional_name("type") or "", Place(out.file, slot.line))
            )
    literals: dict[str, Entity] = defaultdict(Entity)
    for words, name in (found for sample in samples for found in _LITERAL.findall(sample)):
        literals[name.strip()].add_value(words.strip())
    utterances = [(record.line, _LITERAL.sub(r"{\2}", sample)) for sample in samples]
    fillers = types.fillers(slots, utterances, out)
    fillers |= {name: slot_type(entity.values) for name, entity in literals.items()}
    add_intent(record.name("name"), utterances, fillers, out)


FOLDER_FORMAT = FolderFormat("alexa", _skills, _pass_over_code)
FORMAT = Format("alexa", _recognises, lambda source, out: _read([source], out), read_together=_read)
