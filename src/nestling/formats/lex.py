"""An Amazon Lex V2 bot: in each locale, a folder for every intent, slot and slot type."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from nestling.dataset import Place
from nestling.formats.amazon import FALLBACK, Slot, SlotTypes, add_intent
from nestling.formats.collector import Collector
from nestling.formats.entities import Entity
from nestling.formats.folders import Folder
from nestling.formats.format import FolderFormat
from nestling.formats.records import Record

_INTENTS = "**/Intents/*/Intent.json"
_LOCALES = "botlocales"
_MANIFESTS = (
    "Manifest.json",
    "manifest.json",
    "MANIFEST.JSON",
)  # beside the bot's folder, so not found in it
_SubSlots = dict[str, list[tuple[str, str]]]  # of each composite type: their names, and their types'


def _roots(folder: Folder) -> Iterator[Path]:
    """A bot's folder, or as much of it as was named."""
    for locale in {path.parents[2] for path in folder.find(_INTENTS)}:
        steps = locale.relative_to(folder.path).parts
        is_among_locales = steps and locale.parent.name.lower() == _LOCALES
        yield locale.parents[min(len(steps), 2) - 1] if is_among_locales else locale


def _read(folder: Folder, out: Collector) -> None:
    locales = {path.parents[2] for path in folder.find(_INTENTS)}
    for locale in locales:
        folder.pass_over(
            folder.below(locale).find("**.json") + folder.below(locale).find("CustomVocabulary/*")
        )
    folder.pass_over(folder.find("Bot.json") + folder.find("Manifest.json"))
    folder.pass_over(folder.path.parent / name for name in _MANIFESTS)
    codes = {locale: _code(folder, locale, out) for locale in sorted(locales)}
    chosen = out.choose_language(filter(None, codes.values())) if any(codes.values()) else None
    for locale, code in codes.items():
        if code in (chosen, None):
            _read_locale(folder.below(locale), out)


def _code(folder: Folder, locale: Path, out: Collector) -> str | None:
    code = locale.name if locale.parent.name.lower() == _LOCALES else None
    about = folder.spelt(locale / "BotLocale.json")
    if code is None and about in folder:
        with out.within(about):
            code = folder.record(about).optional_name("identifier")
    return code


def _read_locale(folder: Folder, out: Collector) -> None:
    parts = {path.relative_to(folder.path).parts[0] for path in folder.files if path in folder.taken}
    out.skip(*sorted(own for own in parts if own.lower() not in ("intents", "slottypes", "botlocale.json")))
    entities: dict[str, Entity] = defaultdict(Entity)
    sub_slots: _SubSlots = {}
    names_of_ids: dict[str | None, str] = {}
    for path in folder.find("SlotTypes/*/SlotType.json"):
        with out.within(path):
            record = folder.record(path)
            name = names_of_ids[record.optional_name("identifier")] = record.name("name")
            if inner := record.record("compositeSlotTypeSetting").records("subSlots"):
                sub_slots[name] = [(own.name("name"), _type_of(own)) for own in inner]
            else:
                _read_type(record, entities[name])
    types, slots = SlotTypes(entities), defaultdict[Path, list[Slot]](list)
    for path in folder.find("Intents/*/Slots/*/Slot.json"):
        with out.within(path):
            record = folder.record(path)
            if record.record("valueElicitationSetting").get("sampleUtterances"):
                out.skip("the sample utterances of slots")
            name, kind = record.name("name"), names_of_ids.get(_type_of(record), _type_of(record))
            labels = [(f"{name}.{own}", own_kind) for own, own_kind in sub_slots.get(kind, ())]
            for label, own in labels or [(name, kind)]:
                slots[path.parents[2]].append(Slot(label, names_of_ids.get(own, own), Place(str(path))))
    for path in folder.find("Intents/*/Intent.json"):
        with out.within(path):
            _read_intent(folder.record(path), slots[path.parent], types, out)
    types.report_unused(out)


def _type_of(slot: Record) -> str:
    return slot.optional_name("slotTypeName", "slotTypeId") or ""


def _read_type(record: Record, entity: Entity) -> None:
    for value in record.records("slotTypeValues"):
        synonyms = [synonym.name("value") for synonym in value.records("synonyms")]
        entity.add_value(value.record("sampleValue").name("value"), synonyms)
    entity.types += filter(None, [record.optional_name("parentSlotTypeSignature")])
    pattern = record.record("valueSelectionSetting").record("regexFilter").optional_name("pattern")
    entity.regexes += filter(None, [pattern])


def _read_intent(record: Record, slots: list[Slot], types: SlotTypes, out: Collector) -> None:
    if record.get("inputContexts"):
        out.skip("inputContexts")
    name = FALLBACK if record.get("parentIntentSignature") == FALLBACK else record.name("name")
    utterances = [(own.line, own.text("utterance")) for own in record.records("sampleUtterances")]
    add_intent(name, utterances, types.fillers(slots, utterances, out), out)


FOLDER_FORMAT = FolderFormat("lex", _roots, _read)
