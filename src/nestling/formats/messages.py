"""Unlabelled text: users' messages, one a line, or a column of them in a workbook or a Parquet file."""

from pathlib import Path

from nestling.dataset import Place
from nestling.errors import DataError
from nestling.formats.source import Source
from nestling.formats.tables import TEXT_NAMES, Table, as_text, column


def read_messages(path: Path) -> dict[Place, str]:
    return {Place(str(path), number): text for number, text in numbered_texts(path) if text.strip()}


def numbered_texts(path: Path) -> list[tuple[int, str]]:
    """Every line, or every row below the headings, with the empty ones."""
    source = Source.open(path)
    if source.table is None:
        return list(source.lines())
    heading, at = _column_of_texts(source.table, path)
    rows = enumerate(source.table.rows[heading:], heading + 1)
    return [(number, as_text(row[at]).strip() if at < len(row) else "") for number, row in rows]


def _column_of_texts(table: Table, path: Path) -> tuple[int, int]:
    """The row of its heading, or 0 for none, and its place in a row."""
    head = table.head()
    filled = {at for _, cells in head for at, cell in enumerate(cells) if cell}
    # In a lone column, "question" further down is a message. Among several, titles may stand above it.
    for number, cells in head if len(filled) > 1 and table.columns is None else head[:1]:
        is_title = len(filled) > 1 and sum(map(bool, cells)) == 1 and "text" not in map(str.lower, cells)
        if (at := column(cells, TEXT_NAMES)) is not None and not is_title:
            return number, at
    if len(filled) > 1:
        raise DataError(f"{path}: it has several columns; give the one with the texts the heading 'text'")
    return 0, min(filled, default=0)
