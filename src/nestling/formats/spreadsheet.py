"""A column of texts and a column of intents, in CSV, TSV, a workbook or a Parquet file."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from nestling.formats.collector import Collector, intent
from nestling.formats.findings import Fault
from nestling.formats.format import Format
from nestling.formats.rasa_markup import report_template
from nestling.formats.source import SAMPLE_SIZE, Source
from nestling.formats.tables import TEXT_NAMES, column
from nestling.formats.tokens import CONLL_LAYOUT, are_tags

# Where a table has several of these, the earlier name wins.
_INTENT_NAMES = ("intent", "intentname", "labeltext", "label", "category", "class")
_FAILED_FORMULAS = {"#N/A", "#REF!", "#NAME?", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!", "#ERROR!"}


class _Header(NamedTuple):
    line: int
    separator: str
    cells: list[str]
    text: int
    intent: int


def _first_rows(source: Source) -> Iterator[tuple[int, str, list[str]]]:
    """Each with its cells, by every separator."""
    if source.table:
        yield from ((number, "\t", cells) for number, cells in source.table.head())
        return
    for number, line in islice(source.filled_lines(), SAMPLE_SIZE):
        for separator in ",;\t|":
            with suppress(csv.Error):
                yield number, separator, next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def _find_header(source: Source) -> _Header | None:
    for number, separator, cells in _first_rows(source):
        text, label = column(cells, TEXT_NAMES), column(cells, _INTENT_NAMES)
        if text is not None and label is not None:
            return _Header(number, separator, [cell.strip() for cell in cells], text, label)
    return None


def _recognises(source: Source) -> bool:
    return bool(source.table or not source.is_json) and _find_header(source) is not None


def _read(source: Source, out: Collector) -> None:
    header = _find_header(source)
    if header is None:
        message = "no row names the columns; add a first row with the headings 'text' and 'intent'"
        raise Fault(message, source.head[0] if source.head else "")
    for number, line in islice(source.lines(), max(header.line - 1, 0)):
        if line.strip(f'{header.separator}" '):
            with out.at(number):
                out.warn("a line above the table was skipped", line)
    if source.table:  # a cell past the last heading is then no stray separator, but another column
        width = max(map(len, source.table.rows), default=0)
        header = header._replace(cells=header.cells + [""] * (width - len(header.cells)))
    for number, cells in _rows(source, header, out):
        is_header = len(cells) > max(header.text, header.intent) and cells == header.cells[: len(cells)]
        if any(cells) and not is_header:
            with out.at(number):
                _read_row(cells, header, out)
    tags = {tag for example in out.examples for tag in str(example.tree.label).split()}
    if "O" in tags and len(tags) > 1 and are_tags(tags):
        out.examples.clear()
        raise Fault(f"the intent column holds entity tags; {CONLL_LAYOUT}", min(tags), header.line)


def _rows(source: Source, header: _Header, out: Collector) -> Iterator[tuple[int, list[str]]]:
    if source.table:
        for number, cells in source.table.cells():
            if number > header.line:
                yield number, cells
        return
    lines = (f"{line}\n" for _, line in islice(source.lines(), header.line, None))
    reader = csv.reader(lines, delimiter=header.separator, skipinitialspace=True, strict=True)
    while True:
        number = header.line + reader.line_num + 1
        try:
            yield number, [cell.strip() for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error as error:
            message = 'a cell cannot be read; put it in quotes, and double each quote inside it ("")'
            out.error(Fault(message, error, number))


def _read_row(cells: list[str], header: _Header, out: Collector) -> None:
    row = header.separator.join(cells)
    if any(cells[len(header.cells) :]):
        raise Fault(
            f"a row has more cells than the header; put a text with {header.separator!r} in quotes", row
        )
    text, name = (cells[at] if at < len(cells) else "" for at in (header.text, header.intent))
    if not name:
        raise Fault("a row has no intent; fill it in, or remove the row", row)
    if failed := _FAILED_FORMULAS.intersection((text, name)):
        raise Fault("a cell holds a formula's error; mend the formula, or remove the row", min(failed))
    if re.match(r"""[\[{]\s*[\[{"']""", name):
        raise Fault("the intent column holds spans or a list, as JSON; export the data as JSON instead", name)
    if re.search(r'\](\([\w-]+\)|\{"entity")', text):
        out.warn("a text looks annotated, but was read as plain text; for entities, use Rasa's YAML", text)
    report_template(text, out)
    others = (at for at, cell in enumerate(cells) if cell and at not in (header.text, header.intent))
    out.skip(*(f"the column {header.cells[at] or at + 1}" for at in others))
    out.add(text, intent(name))


FORMAT = Format("csv", _recognises, _read)
