"""Rasa's older JSON form, under `rasa_nlu_data`."""

from nestling.dataset import ListedValue
from nestling.formats import span_lines
from nestling.formats.collector import Collector
from nestling.formats.format import Format
from nestling.formats.offsets import read_marked
from nestling.formats.rasa_markup import LOOKUP_FILE
from nestling.formats.records import Record

_EXAMPLE_KEYS = ("common_examples", "intent_examples", "entity_examples")


def _read_document(document: Record, out: Collector) -> None:
    data = document.record("rasa_nlu_data")
    out.skip_others(document, "rasa_nlu_data")
    out.skip_others(data, *_EXAMPLE_KEYS, "entity_synonyms", "lookup_tables", "regex_features")
    read_marked(
        [example for key in _EXAMPLE_KEYS for example in data.records(key)], span_lines.parse_record, out
    )
    out.each(data.records("entity_synonyms"), _read_synonyms)
    out.each(data.records("lookup_tables"), _read_lookup)
    out.each(data.records("regex_features"), _read_regex)


def _read_synonyms(entry: Record, out: Collector) -> None:
    out.skip_others(entry, "value", "synonyms")
    out.values.append(ListedValue(None, entry.name("value"), tuple(entry.names("synonyms"))))


def _read_lookup(table: Record, out: Collector) -> None:
    out.skip_others(table, "name", "elements")
    if isinstance(table.get("elements"), str):
        out.warn(LOOKUP_FILE, table["elements"])
    else:
        out.values += [ListedValue(table.name("name"), element) for element in table.names("elements")]


def _read_regex(entry: Record, out: Collector) -> None:
    out.skip_others(entry, "name", "pattern")
    out.add_regex(entry.name("name"), entry.text("pattern"))


FORMAT = Format(
    "rasa-json",
    lambda source: source.has_keys("rasa_nlu_data"),
    lambda source, out: out.each(source.records(), _read_document),
)
