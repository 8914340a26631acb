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
from nestling.formats.catalogue import FORMAT_NAMES
from nestling.formats.collector import Collector
from nestling.formats.findings import summarise
from nestling.formats.languages import LANGUAGE_CODE
from nestling.formats.scanning import Scanner
from nestling.formats.templates.sampling import with_drawn_examples
from nestling.formats.toolbox import Definition, Toolbox
from nestling.formats.tools import ToolReader

ToolSource = str | os.PathLike[str] | Mapping[str, Any] | Callable[..., Any] | Tool
Tools = ToolSource | Iterable[ToolSource]

KINDS_LISTED = 20
PLACES_LISTED = 10


def read(
    *paths: str | os.PathLike[str], format: str | None = None, tools: Tools = (), language: str | None = None
) -> Dataset:
    """Read files and folders. One `DataError` lists all their faults; warnings stay in `findings`."""
    return _without_faults(
        scan(*paths, format=format, tools=tools, language=language), ", ".join(map(str, paths))
    )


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


def scan(
    *paths: str | os.PathLike[str], format: str | None = None, tools: Tools = (), language: str | None = None
) -> Dataset:
    """Like `read`, but faults inside files become findings, beside the examples that could be read."""
    if not paths:
        raise DataError("no data was given; name a file or a folder of examples")
    if format is not None and format not in FORMAT_NAMES:
        raise DataError(
            f"there is no format {format!r}; did you mean {nearest(format, FORMAT_NAMES)!r}? "
            f"The formats are {', '.join(FORMAT_NAMES)}"
        )
    if language is not None and not LANGUAGE_CODE.fullmatch(language):
        raise DataError(f"the language must be a code such as 'en', 'de' or 'es-MX', not {language!r}")
    toolbox = Toolbox()
    parts = list(Scanner(toolbox, format, language).scan(*map(Path, paths)))
    dataset = Dataset(
        tuple(chain.from_iterable(part.examples for part in parts)),
        tuple(chain.from_iterable(part.findings for part in parts)),
        tuple(chain.from_iterable(part.values for part in parts)),
        tuple(chain.from_iterable(part.regexes for part in parts)),
        tuple(chain.from_iterable(part.types for part in parts)),
        tuple(chain.from_iterable(part.languages for part in parts)) or tuple(filter(None, [language])),
        templates=tuple(chain.from_iterable(part.templates for part in parts)),
        definitions=tuple(chain.from_iterable(part.definitions for part in parts)),
    )
    if dataset.templates:
        dataset = with_drawn_examples(dataset)
    elif dataset.definitions and all(finding.severity != "error" for finding in dataset.findings):
        message = "a home, rules or lists were read with no templates; give some too, under 'intents:'"
        dataset = replace(
            dataset, findings=(*dataset.findings, Finding("warning", message, Place(str(paths[0]))))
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
    parts = list(Scanner(toolbox).scan(path))
    findings = [finding for part in parts for finding in part.findings]
    yield from findings
    if len(toolbox.definitions) == count and all(finding.severity != "error" for finding in findings):
        yield Finding("error", "there are no tools here; name a file of tool definitions", Place(str(path)))
    elif any(part.examples or part.values for part in parts):
        yield Finding("warning", "only tools were read from here; give the rest as data", Place(str(path)))
