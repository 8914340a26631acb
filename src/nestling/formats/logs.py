"""A log of messages to label: lines, JSON with a `text`, or one column of a table."""

import csv
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from nestling.dataset import Place
from nestling.errors import DataError
from nestling.formats.findings import Fault
from nestling.formats.messages import numbered_texts
from nestling.formats.source import SAMPLE_SIZE, Source
from nestling.formats.tables import TEXT_NAMES, column

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"  # a spreadsheet may leave the commas of a lone column unquoted


class Message(NamedTuple):
    place: Place
    text: str


def read_log(path: Path) -> list[Message]:
    try:
        texts = [
            Message(Place(str(path), line), text.strip())
            for line, text in _texts(Source.open(path))
            if text.strip()
        ]
    except Fault as fault:
        raise DataError(f"{path}:{fault.line}: {fault.message}") from None
    if not texts:
        raise DataError(f"{path} holds no messages; give one a line")
    return texts


def _texts(source: Source) -> Iterator[tuple[int, str]]:
    if source.table:
        yield from numbered_texts(source.path)
    elif source.path.suffix.lower() in (".csv", ".tsv"):
        yield from _column_of_texts(source)
    elif source.is_json:
        for record in source.records():
            if isinstance(record, Fault):
                raise record
            yield record.line, record.text(*TEXT_NAMES)
    else:
        yield from source.lines()


def _column_of_texts(source: Source) -> Iterator[tuple[int, str]]:
    separator, heading, headings = _layout(source)
    at = column(headings, TEXT_NAMES) or 0
    lines = (f"{line}\n" for number, line in source.lines() if number > heading)
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in rows:
            if any(cells[len(headings) :]):
                raise csv.Error
            yield heading + rows.line_num, "".join(cells[at : at + 1])
    except csv.Error:
        message = 'a row cannot be read; put its text in quotes, and double each quote inside it ("")'
        raise Fault(message, line=heading + rows.line_num) from None


def _layout(source: Source) -> tuple[str, int, list[str]]:
    """The separator, the line of the headings or 0 for none, and the headings."""
    head = list(islice(source.filled_lines(), SAMPLE_SIZE))
    for place, (number, line) in enumerate(head):
        for separator in _SEPARATORS:
            cells = line.split(separator)
            below = [own for _, own in head[place + 1 :]]
            is_table = sum(map(bool, cells)) > 1 and 2 * sum(separator in own for own in below) >= len(below)
            if is_table and below and column(cells, TEXT_NAMES) is not None:
                return separator, number, cells
    if head[1:] and any(all(separator in line for _, line in head) for separator in _SEPARATORS):
        raise Fault("it has several columns; give the one with the texts the heading 'text'", line=head[0][0])
    is_headed = bool(head) and column([head[0][1]], TEXT_NAMES) is not None
    return _NO_SEPARATOR, head[0][0] if is_headed else 0, ["text"]
