"""Platforms define an entity once, and let many slots draw on it. Here each slot gets its own copy."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from nestling.dataset import LabelType, ListedValue, Place
from nestling.formats.collector import Collector
from nestling.formats.documents import plain
from nestling.formats.findings import Fault

MAX_LISTED = 5_000_000

TWO_ENTITIES = (
    "a slot is filled by two entities, but here has one type and one list in all intents; "
    "give it a name for each"
)


@dataclass
class Entity:
    values: list[ListedValue] = field(default_factory=list)
    regexes: list[str] = field(default_factory=list)
    types: list[str] = field(default_factory=list)

    def add_value(self, value: str, synonyms: Iterable[str] = ()) -> None:
        others = (synonym for synonym in dict.fromkeys(synonyms) if synonym.strip() and synonym != value)
        if value.strip():
            self.values.append(ListedValue(None, plain(value), tuple(map(plain, others))))

    def give_to(self, label: str, out: Collector) -> None:
        if len(out.values) + len(out.regexes) + len(self.values) + len(self.regexes) > MAX_LISTED:
            raise Fault(f"the slots' lists have more than {MAX_LISTED:,} values in all; shorten them")
        out.values += [replace(value, label=label) for value in self.values]
        out.types += [LabelType(label, name) for name in self.types]
        for pattern in self.regexes:
            out.add_regex(label, plain(pattern))


@dataclass
class EntityUses:
    """Each slot, with the entity whose values fill it, and where that was first said."""

    built_in_prefix: str
    places: dict[tuple[str, str], Place] = field(default_factory=dict)

    def note(self, label: str, entity: str, out: Collector, line: int | None = None) -> None:
        self.places.setdefault((label, entity), Place(out.file, line or out.line))

    def declare(self, entities: Mapping[str, Entity], out: Collector) -> None:
        first: dict[str, str] = {}
        for (label, name), place in self.places.items():
            with out.within(place.file), out.at(place.line):
                if (earlier := first.setdefault(label, name)) != name:
                    out.warn(TWO_ENTITIES, f"{label}: {earlier}, {name}")
                if name.startswith(self.built_in_prefix):
                    out.types.append(LabelType(label, name))
                entities.get(name, Entity()).give_to(label, out)
        used = {name for _, name in self.places}
        out.skip(*(f"the entity {name}" for name in entities if name not in used))
