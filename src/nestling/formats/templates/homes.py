"""A home, as Home Assistant's tests describe one: the lists `name`, `area` and `floor` for its templates."""

import re

from nestling.dataset import ListedValue
from nestling.formats.collector import Collector
from nestling.formats.documents import objects, plain
from nestling.formats.format import Format
from nestling.formats.records import Record, holds
from nestling.formats.source import Source
from nestling.formats.templates.lists import entry_of, is_true
from nestling.formats.templates.recognition import is_in_another_language
from nestling.formats.templates.syntax import checked_name
from nestling.templates.grammar import Definitions, Entry, Filler

_LISTS = {"entities": "name", "areas": "area", "floors": "floor"}
_NAMED = re.compile(r"^(entities|areas|floors) *: *\n(?: *(#.*)?\n){0,99} *- +(name|id) *:", re.MULTILINE)
_TESTS = re.compile(r"^tests *: *\n(?: *(#.*)?\n){0,99} *- +sentences *:", re.MULTILINE)


def _read(source: Source, out: Collector) -> None:
    if not is_in_another_language(source, out):
        out.each(objects(source), _read_home)


def _read_home(home: Record, out: Collector) -> None:
    lists = {}
    for key, name in _LISTS.items():
        entries = []
        for item in home.records(key):
            with out.at(item.line):
                if is_true(item, "is_exposed", True):
                    entries.append(_entry(item, is_device=key == "entities"))
        if entries:
            lists[name] = Filler(tuple(entries))
    out.definitions.append(Definitions(lists=lists))
    out.skip(*home.keys() & {"tests"})


def _entry(item: Record, is_device: bool) -> Entry:
    name = checked_name(plain(item.name("name")))
    entry = entry_of(ListedValue(None, name, tuple(plain(item.names("aliases")))))
    kind, is_prefix, _ = (item.optional_name("id") or "").partition(".")
    domain = item.optional_name("domain") or (is_prefix and kind)
    if not (is_device and domain):
        return entry
    device_class = item.optional_name("device_class") or item.record("attributes").optional_name(
        "device_class"
    )
    return Entry(entry.said, name, {"domain": domain, "device_class": device_class})


def _recognises(source: Source) -> bool:
    if not source.is_json:
        return bool(_NAMED.search(source.text) or _TESTS.search(source.text)) and "\nnlu:" not in source.text
    return any(
        home.keys() <= {*_LISTS, "language"} and any(holds(own, "name") for own in home.values())
        for home in source.sample[:1]
    )


FORMAT = Format("home", _recognises, _read)
