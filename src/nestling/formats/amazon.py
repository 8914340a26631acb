"""What Lex and Alexa have in common: built-in slot types, and intents made of sample utterances."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from nestling.dataset import ListedValue, Place
from nestling.formats.collector import Collector
from nestling.formats.entities import TWO_ENTITIES, Entity
from nestling.formats.findings import Fault
from nestling.formats.languages import is_same_language
from nestling.formats.templates.utterances import SLOT, add_utterance, slot_type
from nestling.templates.grammar import BuiltIn, Definitions, Filler

FALLBACK = "AMAZON.FallbackIntent"

# Without `AMAZON.`, a country's prefix, underscores or case, in which the two platforms differ.
_NAMES: dict[BuiltIn, str] = {
    "number": "number percentage",
    "digits": "fourdigitnumber phonenumber alphanumeric",
    "ordinal": "ordinal",
    "date": "date",
    "time": "time",
    "duration": "duration",
    "money": "currency",
    "person": "person firstname lastname actor artist athlete author director musician",
    "city": "city",
    "country": "country",
    "words": "searchquery freeforminput literal",
}
_KINDS = {name: kind for kind, names in _NAMES.items() for name in names.split()}
_LISTS = {
    "dayofweek": "Monday Tuesday Wednesday Thursday Friday Saturday Sunday",
    "month": "January February March April May June July August September October November December",
    "confirmation": "Yes No Maybe",
}


class Slot(NamedTuple):
    label: str
    type: str
    place: Place


class SlotTypes:
    """A bot's own types, and the built-in ones, which its own may extend under the same name."""

    def __init__(self, entities: Mapping[str, Entity]) -> None:
        self._entities = entities
        self._fillers: dict[str, Filler] = {}
        self._first_types: dict[str, str] = {}  # of each label

    def fillers(
        self, slots: Iterable[Slot], utterances: Iterable[tuple[int, str]], out: Collector
    ) -> dict[str, Filler]:
        """Of the slots that these utterances name. A bot asks for the others, so they are not learnt."""
        named = {label.strip() for _, utterance in utterances for label in SLOT.findall(utterance)}
        fillers = {}
        for label, name, place in slots:
            if label in named:
                with out.within(place.file), out.at(place.line):
                    fillers[label] = self._filler(label, name, out)
            else:
                out.skip(f"the slot {label}")
        return fillers

    def _filler(self, label: str, name: str, out: Collector) -> Filler:
        entity = self._entities.get(name, Entity())
        if (first := self._first_types.setdefault(label, name)) != name:
            out.warn(TWO_ENTITIES, f"{label}: {first}, {name}")
        for pattern in entity.regexes:
            out.add_regex(label, pattern)
        if name not in self._entities and not name.startswith("AMAZON."):
            out.error(Fault("a slot's type is not in the export; add the type, or correct its name", name))
        if name not in self._fillers:
            self._fillers[name] = _filler_of_type(name, entity, out)
        return self._fillers[name]

    def report_unused(self, out: Collector) -> None:
        out.skip(*(f"the slot type {name}" for name in self._entities if name not in self._fillers))


def _filler_of_type(name: str, entity: Entity, out: Collector) -> Filler:
    built_in = next((own for own in (name, *entity.types) if own.startswith("AMAZON.")), "")
    key = re.sub(r"^AMAZON\.([A-Z]{2}_|EUROPE_)?|_", "", built_in).lower()
    kind, listed = _KINDS.get(key), [ListedValue(None, value) for value in _LISTS.get(key, "").split()]
    if not (kind or listed or entity.values):
        remedy = "name a value list for its slot too"
        out.warn(f"a slot type has no values, so any words stand in for them; {remedy}", name)
    elif not entity.values and any(re.search(r"(?<!\\)[A-Za-z]", pattern) for pattern in entity.regexes):
        out.warn(
            "only digits stand in for a slot type whose regex has letters; add real examples of it", name
        )
    elif (listed or kind not in (None, "number", "digits")) and not is_same_language(
        out.language or "en", "en"
    ):
        out.warn("English words stand in for a built-in slot type; add real examples of it", name)
    return slot_type([*entity.values, *listed], kind)


def add_intent(
    name: str, utterances: Iterable[tuple[int, str]], fillers: Mapping[str, Filler], out: Collector
) -> None:
    """Each utterance has its line. Those of the fallback intent are what the bot should not match."""
    slots, is_empty = Definitions(lists=dict(fillers)), True
    for line, utterance in utterances:
        is_empty = False
        with out.at(line):
            add_utterance(out, "None" if name == FALLBACK else name, utterance, slots)
    if is_empty and name.startswith("AMAZON.") and name != FALLBACK:
        out.warn("a built-in intent has no samples in the file, and is not learnt; add some", name)
    elif is_empty and name != FALLBACK:
        out.warn("an intent has no examples", name)
