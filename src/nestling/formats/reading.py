"""From the paths that a user gives to one dataset."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from nestling.calls.tools import Tool
from nestling.dataset import Dataset, Finding, Place
from nestling.errors import DataError, nearest
from nestling.formats.catalogue import FORMATS
from nestling.formats.collector import MAX_ERRORS, Collector, TooManyErrors
from nestling.formats.findings import Fault, summarise
from nestling.formats.format import Format
from nestling.formats.source import Source
from nestling.formats.toolbox import Definition, Toolbox
from nestling.formats.tools import ToolReader
from nestling.formats.unread import why_unread

ToolSource = str | os.PathLike[str] | Mapping[str, Any] | Callable[..., Any] | Tool
Tools = ToolSource | Iterable[ToolSource]

KINDS_LISTED = 20
PLACES_LISTED = 10
_DATA_SUFFIXES = (
    ".conll",
    ".csv",
    ".in",
    ".iob",
    ".iob2",
    ".json",
    ".jsonl",
    ".tsv",
    ".txt",
    ".yaml",
    ".yml",
)


def read(*paths: str | os.PathLike[str], format: str | None = None, tools: Tools = ()) -> Dataset:
    """Read files and folders. One `DataError` lists all their faults; warnings stay in `findings`."""
    return _without_faults(scan(*paths, format=format, tools=tools), ", ".join(map(str, paths)))


def with_tools(dataset: Dataset, tools: Tools) -> Dataset:
    """The dataset with these tools too. One `DataError` lists the calls that do not fit them."""
    toolbox = Toolbox([Definition(tool, Place("the data")) for tool in dataset.tools])
    return _without_faults(_with_calls_checked(dataset, toolbox, tools), "the data")


def _without_faults(dataset: Dataset, name: str) -> Dataset:
    errors = [finding for finding in dataset.findings if finding.severity == "error"]
    if not errors and dataset.examples:
        return dataset
    lines = summarise(errors or dataset.findings, PLACES_LISTED)
    if len(errors) == 1:
        raise DataError(lines[0])
    if len(lines) > KINDS_LISTED:
        lines[KINDS_LISTED:] = [f"and {len(lines) - KINDS_LISTED} more kinds, which `nestling check` lists"]
    heading = f"the data has {len(errors):,} faults" if errors else f"no examples in {name}"
    raise DataError("\n  ".join([heading + ":" * bool(lines), *lines]))


def scan(*paths: str | os.PathLike[str], format: str | None = None, tools: Tools = ()) -> Dataset:
    """Like `read`, but faults inside files become findings, beside the examples that could be read."""
    if not paths:
        raise DataError("no data was given; name a file or a folder of examples")
    if format is not None and format not in FORMATS:
        raise DataError(
            f"there is no format {format!r}; did you mean {nearest(format, FORMATS)!r}? "
            f"The formats are {', '.join(sorted(FORMATS))}"
        )
    chosen = None if format is None else FORMATS[format]
    toolbox = Toolbox()
    parts = [part for path in paths for part in _scan_path(Path(path), chosen, toolbox)]
    dataset = Dataset(
        tuple(chain.from_iterable(part.examples for part in parts)),
        tuple(chain.from_iterable(part.findings for part in parts)),
        tuple(chain.from_iterable(part.values for part in parts)),
        tuple(chain.from_iterable(part.regexes for part in parts)),
        tuple(chain.from_iterable(part.types for part in parts)),
        tuple(chain.from_iterable(part.languages for part in parts)),
    )
    return _with_calls_checked(dataset, toolbox, tools)


def _with_calls_checked(dataset: Dataset, toolbox: Toolbox, given: Tools) -> Dataset:
    return toolbox.added_to(replace(dataset, findings=(*dataset.findings, *_add_tools(given, toolbox))))


def _add_tools(given: Tools, toolbox: Toolbox) -> Iterator[Finding]:
    is_one = isinstance(given, str | os.PathLike | Mapping | Tool) or callable(given)
    out, reader = Collector("tools", toolbox), ToolReader()
    for number, source in enumerate([given] if is_one else given, 1):  # type: ignore[arg-type]
        if isinstance(source, str | os.PathLike):
            yield from _scan_for_tools(Path(source), toolbox)
        elif isinstance(source, Tool):
            toolbox.definitions.append(Definition(source, Place("tools", number)))
        elif isinstance(source, Mapping) or callable(source):
            from nestling.formats.python_tools import as_record  # pydantic is slow to import

            with out.at(number):
                reader.read(as_record(source, number, out), out)
        else:
            raise TypeError(
                f"tools are functions, pydantic models, dicts or paths, not {type(source).__name__}"
            )
    yield from out.dataset().findings


def _scan_for_tools(path: Path, toolbox: Toolbox) -> Iterator[Finding]:
    count = len(toolbox.definitions)
    parts = list(_scan_path(path, None, toolbox))
    findings = [finding for part in parts for finding in part.findings]
    yield from findings
    if len(toolbox.definitions) == count and all(finding.severity != "error" for finding in findings):
        yield Finding("error", "there are no tools here; name a file of tool definitions", Place(str(path)))
    elif any(part.examples or part.values for part in parts):
        yield Finding("warning", "only tools were read from here; give the rest as data", Place(str(path)))


def _scan_path(path: Path, chosen: Format | None, toolbox: Toolbox) -> Iterator[Dataset]:
    if not path.is_dir():
        yield _scan_file(path, chosen, toolbox, in_folder=False)
        return
    for file in sorted(path.rglob("*")):
        if any(part.startswith(".") for part in file.relative_to(path).parts):
            continue
        if file.is_file():
            yield _scan_file(file, chosen, toolbox, in_folder=True)
        elif file.is_symlink():
            message = "a link to a folder, or to nothing, was not followed; name what it should lead to"
            yield Dataset(findings=(Finding("warning", message, Place(str(file))),))


def _scan_file(path: Path, chosen: Format | None, toolbox: Toolbox, in_folder: bool) -> Dataset:
    out, source = Collector(str(path), toolbox), None
    try:
        with out.at(None):
            source = _load(path, in_folder)
            found = source and (chosen or _tell_format(source))
            if source and found:
                found.read(source, out)
            else:
                out.warn("a file is empty or in no known format, and was not read")
    except TooManyErrors:
        out.error(Fault(f"reading stopped after {MAX_ERRORS:,} faults; is this the right file and format?"))
    except OSError as error:
        raise DataError(f"cannot read {error.filename or path}: {error.strerror}") from None
    if source and not (out.examples or out.values or out.regexes) and (reason := why_unread(source)):
        return Dataset(findings=(Finding("warning" if in_folder else "error", reason, Place(str(path))),))
    return out.dataset()


def _load(path: Path, in_folder: bool) -> Source | None:
    """None for a file that only happens to lie beside the data."""
    if in_folder and path.stem.lower() in ("readme", "license", "licence"):
        return None
    try:
        return Source.load(path, in_folder)
    except Fault:
        if in_folder and path.suffix.lower() not in _DATA_SUFFIXES:
            return None
        raise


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
    seen = f"keys {', '.join(source.sample[0])}" if source.sample else source.head[0]
    raise Fault(f"the format cannot be told; name it with --format ({', '.join(sorted(FORMATS))})", seen)
