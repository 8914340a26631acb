"""The files that Home Assistant keeps around a file of sentences, which are read without being named.

Classic: `_common.yaml` beside it. Current: for `sentences/LANGUAGE/INTENT/FILE`, that language's
`_common.yaml`, and `rules/LANGUAGE/`, `lists/`, `lists/LANGUAGE/` and `intents.yaml` beside `sentences`.
"""

import os
from dataclasses import dataclass
from pathlib import Path

from nestling.formats.collector import Collector
from nestling.formats.documents import objects
from nestling.formats.findings import Fault
from nestling.formats.records import Record, at_line
from nestling.formats.source import Source
from nestling.formats.templates.definitions import read_definitions
from nestling.templates.grammar import Definitions

_COMMON, INTENTS_FILE = "_common.yaml", "intents.yaml"


@dataclass(frozen=True)
class Document:
    record: Record
    definitions: Definitions


def document_of(source: Source, out: Collector) -> Document:
    """Each file is parsed once, and its faults are told once, however many others lean on it."""
    path = _whole(source.path)
    if path not in out.documents:
        out.documents[path] = Document(at_line(1), Definitions())
        with out.within(source.path):
            record, *others = objects(source) or [at_line(1)]
            if isinstance(record, Fault):
                raise Fault(record.message.replace("evenly", "evenly, and quote templates"), *_rest(record))
            if others:
                raise Fault("a file of templates holds one document; remove the '---', or split the file")
            out.documents[path] = Document(record, read_definitions(record, out))
    document: Document = out.documents[path]
    return document


def _rest(fault: Fault) -> tuple[str, int | None]:
    return fault.detail, fault.line


class Layout:
    def __init__(self, source: Source, out: Collector, is_current: bool) -> None:
        self._source, self._out, self._path = source, out, _whole(source.path)
        self.intent = self._path.parent.name
        self._home = self._path.parent.parent if is_current else self._path.parent  # the language's folder
        self._root = (
            self._home.parent.parent if is_current and self._home.parent.name == "sentences" else None
        )

    def scopes(self) -> list[Definitions]:
        found = self._documents(self._home, _COMMON)
        if root := self._root:
            for folder in (
                root / "rules" / self._home.name,
                root / "lists" / self._home.name,
                root / "lists",
            ):
                found += self._documents(folder, "*.yaml")
        return [document.definitions for document in found]

    def domain_group(self, name: str) -> list[str]:
        """The domains that `intents.yaml` gathers under this name, for this file."""
        for document in self._documents(self._root, INTENTS_FILE) if self._root else ():
            combination = document.record.record(self.intent).record("slot_combinations")
            if domains := combination.record(self._path.stem).record("name_domain_groups").names(name):
                return domains
        self._out.warn(
            f"a group of domains is not in {INTENTS_FILE}, so any device's name may be drawn", name
        )
        return []

    def _documents(self, folder: Path, pattern: str) -> list[Document]:
        key, known = folder / pattern, self._out.documents
        if (key, "listing") not in known:
            known[key, "listing"] = found = []
            in_zip = self._source.folder if self._source.folder and self._source.folder.allowance else None
            paths = (
                [own for own in in_zip.files if _whole(own).parent == folder] if in_zip else folder.glob("*")
            )
            for path in sorted(own for own in paths if own.match(pattern)):
                with self._out.within(path):
                    found.append(document_of(in_zip.load(path) if in_zip else Source.load(path), self._out))
        return list(known[key, "listing"])


def _whole(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 - `resolve` would follow a link out of the layout
