"""A sheet of a workbook, or a Parquet file, as rows that the readers of CSV and of JSON lines both take."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, time
from decimal import Decimal
from itertools import islice
from typing import Any

from nestling.formats.findings import Fault

MAX_CELLS = 20_000_000
_ROWS_SAMPLED = 50

# Where a table has several of these, the earlier name wins.
TEXT_NAMES = ("text", "utterance", "sentence", "example", "phrase", "query", "question", "message", "input")
# A cell cannot hold a list, and Parquet cannot hold one whose items differ, so people save its JSON.
_HOLD_JSON = {
    *("calls", "tools", "messages", "children", "slots", "entities", "spans", "annotations", "intents"),
    *("label", "labels", "cats", "accept", "tokens", "tags", "ner_tags", "tokenized_text", "ner", "tree"),
}
_JSON = re.compile(r"""\s*(\[\s*[\[{"\]]|\{\s*["}])""")
_BRACKET_TREE = re.compile(r"\[(IN|SL):", re.IGNORECASE)


@dataclass(frozen=True)
class Table:
    rows: list[list[Any]]  # a message names one by its place here, from 1
    columns: list[str] | None = None  # a Parquet file's. A sheet has its headings among its rows
    name: str = ""
    is_hidden: bool = False

    def cells(self) -> Iterator[tuple[int, list[str]]]:
        """The rows that hold anything, as a spreadsheet would save them."""
        if self.columns is not None:
            yield 0, self.columns
        for number, row in enumerate(self.rows, 1):
            if any(cells := [as_text(cell).strip() for cell in row]):
                yield number, cells

    def head(self) -> list[tuple[int, list[str]]]:
        return list(islice(self.cells(), _ROWS_SAMPLED))

    def text(self) -> str:
        """A line for each row: JSON where the columns have names and may hold lists, else cells and tabs."""
        if found := self._keys():
            number, keys = found
            return "\n" * number + "\n".join(_as_json(keys, row) for row in self.rows[number:])
        rows = ([re.sub("[\t\r\n]", " ", as_text(cell)) for cell in row] for row in self.rows)
        return "".join("\t".join(row) + "\n" for row in rows)

    def _keys(self) -> tuple[int, list[str]] | None:
        """The row of headings, and those as the keys of JSON; None for a table that is better read as TSV."""
        head = self.head()
        if self.columns is not None:
            has_trees = any(_BRACKET_TREE.match(cell) for _, cells in head for cell in cells)
            return None if has_trees and "logical_form" not in self.columns else (0, self.columns)
        rows = ((number, cells) for number, cells in head if sum(map(bool, cells)) > 1)
        number, headings = next(rows, (0, []))
        keys = [heading.lower() or str(at) for at, heading in enumerate(headings, 1)]
        pairs = (pair for _, cells in rows for pair in zip(keys, cells, strict=False))
        return (number, keys) if any(key in _HOLD_JSON and _JSON.match(cell) for key, cell in pairs) else None


def column(headings: list[str], wanted: tuple[str, ...]) -> int | None:
    names = [re.sub(r"[\W_]", "", heading.lower()) for heading in headings]
    return next(
        (at for name in wanted for at, found in enumerate(names) if found in (name, f"{name}s")), None
    )


def check_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise Fault(f"the file has more than {MAX_CELLS:,} cells; split it, or remove unused columns")


def as_text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, list | dict):
        return json.dumps(cell, default=_scalar, ensure_ascii=False)
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, date | time):
        return cell.isoformat().removesuffix("T00:00:00")
    return "" if cell is None else str(cell).removesuffix(".0")


def _as_json(keys: list[str], row: list[Any]) -> str:
    keys = [*keys, *map(str, range(len(keys) + 1, len(row) + 1))]
    pairs = [(key, _value(key, cell)) for key, cell in zip(keys, row, strict=False) if cell is not None]
    if (tree := dict(pairs).get("tree", "")).startswith("{"):  # as `BatchParser` adds it
        return tree
    fields = ", ".join(f"{json.dumps(key)}: {value}" for key, value in pairs)
    return f"{{{fields}}}" if pairs else ""  # not through a dict, which would hide a repeated heading


def _value(key: str, cell: Any) -> str:
    if key in _HOLD_JSON and isinstance(cell, str) and _JSON.match(cell):
        return re.sub("[\r\n]", " ", cell.strip())  # if it is broken, the reader names its row
    is_text = key == "text" or (key in ("label", "intent") and isinstance(cell, bool))
    return json.dumps(as_text(cell) if is_text else cell, default=_scalar, ensure_ascii=False)


def _scalar(cell: Any) -> float | str:
    return float(cell) if isinstance(cell, Decimal) else as_text(cell)
