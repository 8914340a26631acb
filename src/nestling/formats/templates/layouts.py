"""The files that Home Assistant keeps around a file of sentences, which are read without being named.

Classic: `_common.yaml` beside it. Current: for `sentences/LANGUAGE/INTENT/FILE`, that language's
`_common.yaml`, and `rules/LANGUAGE/`, `lists/`, `lists/LANGUAGE/` and `intents.yaml` beside `sentences`.
"""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from nestling.formats.collector import Collector
from nestling.formats.documents import objects
from nestling.formats.findings import Fault
from nestling.formats.records import Record, at_line
from nestling.formats.source import Source
from nestling.formats.templates.definitions import read_definitions
from nestling.formats.templates.recognition import INTENTS_FILE
from nestling.templates.grammar import Definitions

_COMMON = "_common.yaml"
_REMEDY = "put a template that starts with [ or { in quotes, and indent with spaces, evenly"


@dataclass(frozen=True)
class Document:
    record: Record
    definitions: Definitions


def document_of(source: Source, out: Collector) -> Document:
    """Each file is parsed once, and its faults are told once, however many others lean on it."""
    path = _absolute(source.path)
    if path not in out.documents:
        out.documents[path] = Document(at_line(1), Definitions())
        with out.within(source.path):
            record = _only_record(source)
            out.documents[path] = Document(record, read_definitions(record, out))
    document: Document = out.documents[path]
    return document


def _only_record(source: Source) -> Record:
    record, *others = objects(source, _REMEDY) or [at_line(1)]
    if isinstance(record, Fault):
        raise record
    if others:
        raise Fault("a file of templates holds one document; remove the '---', or split the file")
    return record


class Layout:
    """Where one file of sentences lies."""

    def __init__(self, source: Source, out: Collector, is_current: bool) -> None:
        self._out, self._path = out, _absolute(source.path)
        self._zip = source.folder if source.folder and source.folder.allowance else None
        self.intent = self._path.parent.name
        self._language = self._path.parent.parent if is_current else self._path.parent
        has_root = is_current and self._language.parent.name == "sentences"
        self._root = self._language.parent.parent if has_root else None

    def scopes(self) -> list[Definitions]:
        found = self._documents(self._language, _COMMON)
        if self._root:
            for folder in (f"rules/{self._language.name}", f"lists/{self._language.name}", "lists"):
                found = [*found, *self._documents(self._root / folder, "*.yaml")]
        return [document.definitions for document in found]

    def domain_group(self, name: str) -> list[str]:
        """The domains that `intents.yaml` gathers under this name, for this file."""
        for document in self._documents(self._root, INTENTS_FILE) if self._root else ():
            combination = document.record.record(self.intent).record("slot_combinations")
            if domains := combination.record(self._path.stem).record("name_domain_groups").names(name):
                return domains
        self._out.warn(f"a group of domains is not in {INTENTS_FILE}, so any device may be drawn", name)
        return []

    def _documents(self, folder: Path, pattern: str) -> list[Document]:
        if (folder, pattern) not in self._out.documents:
            self._out.documents[folder, pattern] = list(self._read(folder, pattern))
        documents: list[Document] = self._out.documents[folder, pattern]
        return documents

    def _read(self, folder: Path, pattern: str) -> Iterator[Document]:
        if self._zip:
            paths = [own for own in self._zip.files if own.match(pattern) and _absolute(own).parent == folder]
        else:
            paths = sorted(own for own in folder.glob(pattern) if own.is_file() and own.name[0] != ".")
        for path in paths:
            with self._out.within(path):
                yield document_of(self._zip.load(path) if self._zip else Source.load(path), self._out)


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 - `resolve` would follow a link out of the layout
