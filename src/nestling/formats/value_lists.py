"""Value lists: a parameter's or slot's name, then its values, or a mapping from each to its synonyms."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nestling.dataset import ListedValue, Place
from nestling.errors import DataError
from nestling.formats.collector import Collector
from nestling.formats.documents import line_of_key, objects, plain
from nestling.formats.findings import Fault, summarise
from nestling.formats.format import Format
from nestling.formats.rasa_markup import TEMPLATE
from nestling.formats.records import Record
from nestling.formats.source import Source

_SHAPE = 'write {"room": ["hall", "den"]}, or with synonyms {"room": {"hall": ["lobby"]}}'
_FIRST_KEY = re.compile(r"[^\t:]{1,200}: *($|[\[{#&])")


def read_value_lists(path: Path) -> dict[str, Any]:
    """One file's lists, in the shape that `values=` takes."""
    source = Source.open(path)
    lists: dict[str, Any] = {}
    try:
        for record in objects(source):
            if isinstance(record, Fault):
                raise record
            for name in record:
                if name in lists:
                    raise Fault("a name has two value lists; join them", name, record.line)
                entries = list(listed_values(record, name))
                if isinstance(record[name], list):
                    lists[name] = [entry.value for entry in entries]
                else:
                    lists[name] = {entry.value: list(entry.synonyms) for entry in entries}
    except Fault as fault:
        raise DataError(summarise([fault.finding(Place(str(path)))])[0]) from None
    return lists


def listed_values(record: Record, name: str) -> Iterator[ListedValue]:
    listed = record[name]
    if not isinstance(listed, list | Record):
        raise Fault(f"a value list must be a list or a mapping; {_SHAPE}", name, record.line)
    line = listed.line if isinstance(listed, Record) else record.line
    for value, given in listed.items() if isinstance(listed, Record) else ((own, None) for own in listed):
        synonyms = given if isinstance(given, list) else [] if given is None else [given]
        for text in (value, *synonyms):
            if not _is_scalar(text) or not str(text).strip():
                raise Fault(
                    f"a value or synonym must be words or a number; {_SHAPE}", f"{name}: {text!r}", line
                )
        yield ListedValue(plain(name), plain(value), tuple(str(plain(text)) for text in synonyms))


def _is_scalar(value: object) -> bool:
    return isinstance(value, str | int | float)


def _read_record(record: Record, out: Collector) -> None:
    for name in record:
        with out.at(line_of_key(record, name)):
            for listed in listed_values(record, name):
                out.values.append(listed)
                for text in filter(TEMPLATE.search, (str(listed.value), *listed.synonyms)):
                    out.warn(
                        "a list's value is taken as it stands; if it is a template, put it under 'intents:'",
                        text,
                    )


def _is_list(listed: object) -> bool:
    if isinstance(listed, Record):
        lists = [synonyms for synonyms in listed.values() if isinstance(synonyms, list)]
        is_flat = not any(isinstance(synonyms, Record) for synonyms in listed.values())
        return is_flat and bool(lists or not listed) and all(map(_is_list, lists))
    return isinstance(listed, list) and not any(isinstance(value, list | Record) for value in listed)


def _recognises(source: Source) -> bool:
    first = next((line for line in source.head if not line.startswith(("#", "---", "%"))), "")
    is_yaml = source.path.suffix.lower() in (".yml", ".yaml")
    if not (len(source.sample) == 1 if source.is_json else is_yaml or _FIRST_KEY.match(first)):
        return False
    found = objects(source)
    if len(found) != 1:
        return False
    if isinstance(found[0], Fault):  # its reader says where the YAML is broken
        return is_yaml and not source.in_folder and bool(_FIRST_KEY.match(first))
    return any(found[0].values()) and all(map(_is_list, found[0].values()))


FORMAT = Format("values", _recognises, lambda source, out: out.each(objects(source), _read_record))
