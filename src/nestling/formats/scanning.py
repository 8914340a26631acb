"""From one path to its files, and from each file to the reader of its format."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Literal

from nestling.dataset import Dataset, Finding, Place
from nestling.errors import DataError
from nestling.formats.archives import ZIP
from nestling.formats.catalogue import FOLDER_FORMATS, FORMAT_NAMES, FORMATS
from nestling.formats.collector import MAX_ERRORS, Collector, TooManyErrors
from nestling.formats.findings import Fault
from nestling.formats.folders import Folder
from nestling.formats.format import Format
from nestling.formats.languages import is_same_language, listed
from nestling.formats.source import Source, read_bytes, read_tables
from nestling.formats.toolbox import Toolbox
from nestling.formats.unread import why_unread
from nestling.formats.workbooks import is_workbook

Severity = Literal["error", "warning"]

_DATA_SUFFIXES = (
    ".conll",
    ".csv",
    ".in",
    ".iob",
    ".iob2",
    ".json",
    ".jsonl",
    ".parquet",
    ".tsv",
    ".txt",
    ".xlsx",
    ".yaml",
    ".yml",
)
_NOT_READ = "a file is empty or in no known format, and was not read"


@dataclass(frozen=True)
class Scanner:
    toolbox: Toolbox
    format: str | None = None
    language: str | None = None
    waiting: dict[Format, list[Source]] = field(default_factory=dict)  # to be read together
    documents: dict[Any, Any] = field(default_factory=dict)

    def scan(self, *paths: Path) -> Iterator[Dataset]:
        for path in paths:
            if path.is_dir():
                yield from self._scan_folder(Folder.on_disk(path))
            else:
                yield from self._scan_file(path, partial(read_bytes, path), None)
        for format, sources in self.waiting.items():
            assert format.read_together
            out = self._collector(sources[0].path if len(sources) == 1 else sources[0].path.parent)
            with _to_the_end(out):
                format.read_together(sources, out)
            yield out.dataset()

    def _scan_folder(self, folder: Folder) -> Iterator[Dataset]:
        for format in FOLDER_FORMATS.values():
            with _naming_the_file(folder.path):
                roots = sorted(set(format.roots(folder))) if self.format in (None, format.name) else []
            for root in roots:
                out = self._collector(root)
                with _to_the_end(out):
                    format.read(folder.below(root), out)
                yield out.dataset()
        for path, content in folder.files.items():
            if path not in folder.taken:
                yield from self._scan_file(path, content, folder)
        for link in folder.links:
            yield _only(
                "warning",
                "a link to a folder, or to nothing, was not followed; name what it should lead to",
                link,
            )

    def _scan_file(
        self, path: Path, content: Callable[[], bytes], folder: Folder | None
    ) -> Iterator[Dataset]:
        out, opened = self._collector(path), None
        with _to_the_end(out):
            opened = _open(path, content, folder, out)
        yield out.dataset()
        if isinstance(opened, Folder):
            yield from self._scan_folder(opened)
        elif opened:
            yield from map(self._scan_source, opened)

    def _scan_source(self, source: Source) -> Dataset:
        out = self._collector(source.path)
        with _to_the_end(out):
            found = self._format_of(source)
            if found and found.read_together:
                self.waiting.setdefault(found, []).append(source)
            elif found:
                found.read(source, out)
            else:
                out.warn(_NOT_READ)
        severity: Severity = "warning" if source.in_folder else "error"
        if not (out.examples or out.values or out.regexes or out.templates) and (
            reason := why_unread(source)
        ):
            return _only(severity, reason, source.path)
        if self.language and out.language and not is_same_language(self.language, out.language):
            message = f"a file is in {listed([out.language])}, not in {self.language}, and was not read"
            return _only(severity, message, source.path)
        return out.dataset()

    def _format_of(self, source: Source) -> Format | None:
        if self.format is None:
            return _tell_format(source)
        if self.format not in FORMATS and not source.in_folder:
            raise Fault(f"the format {self.format} has several files; name their folder or zip")
        return FORMATS.get(self.format)

    def _collector(self, path: Path) -> Collector:
        return Collector(str(path), self.toolbox, self.language, self.documents)


def _open(
    path: Path, load: Callable[[], bytes], folder: Folder | None, out: Collector
) -> Folder | list[Source]:
    """What there is to read in a file. One that only happens to lie beside the data gets a warning."""
    if folder is None:
        content = load()
        is_zip = content.startswith(ZIP) and not is_workbook(content)
        return Folder.in_zip(path, content) if is_zip else _sources(path, content, None, out)
    suffix = path.suffix.lower()
    if suffix == ".zip":  # it may well be what the files beside it came from
        out.warn("a zip inside a folder or another zip was not read; name the zip itself")
        return []
    if path.stem.lower() not in ("readme", "license", "licence"):
        try:
            return _sources(path, load(), folder, out)
        except Fault:
            if suffix in _DATA_SUFFIXES:
                raise
    out.warn(_NOT_READ)
    return []


def _sources(path: Path, content: bytes, folder: Folder | None, out: Collector) -> list[Source]:
    """The file, or each of its sheets. Several are like the files of a folder: some may not be data."""
    if (tables := read_tables(content, folder.allowance if folder else None)) is None:
        return [Source.decode(path, content, folder)]
    for table in tables:
        if table.is_hidden:
            out.warn("a hidden sheet was not read", table.name)
    shown = [table for table in tables if not table.is_hidden]
    if len(shown) == 1:
        return [Source(path, shown[0].text(), folder, shown[0])]
    folder = folder or Folder(path, {})
    return [Source(Path(f"{path}[{table.name}]"), table.text(), folder, table) for table in shown]


@contextmanager
def _to_the_end(out: Collector) -> Iterator[None]:
    """Whatever ends a file's reading early becomes its last finding."""
    try:
        with _naming_the_file(out.file), out.at(None):
            yield
    except TooManyErrors:
        out.error(Fault(f"reading stopped after {MAX_ERRORS:,} faults; is this the right file and format?"))


@contextmanager
def _naming_the_file(path: Path | str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DataError(f"cannot read {error.filename or path}: {error.strerror}") from None


def _only(severity: Severity, message: str, path: Path) -> Dataset:
    return Dataset(findings=(Finding(severity, message, Place(str(path))),))


def _tell_format(source: Source) -> Format | None:
    found = next((format for format in FORMATS.values() if format.recognises(source)), None)
    if found or not source.head:
        return found
    suffix = source.path.suffix.lower()
    if (source.is_json or suffix in (".json", ".jsonl")) and isinstance(
        first := next(source.records(), None), Fault
    ):
        raise first
    if suffix in (".csv", ".tsv") and not source.is_json:
        return FORMATS["csv"]  # its reader says what the table lacks
    if source.in_folder:
        return None
    if source.table and not source.is_json:
        return FORMATS["csv"]
    seen = f"keys {', '.join(source.sample[0])}" if source.sample else source.head[0]
    raise Fault(f"the format cannot be told; name it with --format ({', '.join(FORMAT_NAMES)})", seen)
