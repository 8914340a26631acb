"""The sheets of an .xlsx workbook."""

import io
import warnings
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from nestling.formats.archives import ZIP, Allowance, open_zip
from nestling.formats.findings import Fault
from nestling.formats.tables import Table, check_cells

_OTHER_WORKBOOKS = {"xl/workbook.bin", "content.xml", "Index/Document.iwa"}  # .xlsb, .ods and .numbers
SAVE_AS_XLSX = "only .xlsx workbooks with no password are read; save this file as one, or as CSV"


def is_workbook(content: bytes) -> bool:
    if not content.startswith(ZIP):
        return False
    names = set(open_zip(content, Allowance()).namelist())
    if names & _OTHER_WORKBOOKS:
        raise Fault(SAVE_AS_XLSX)
    return "xl/workbook.xml" in names


def read_sheets(content: bytes, allowance: Allowance) -> list[Table]:
    """Those that hold anything. A formula gives the value that it had when the file was saved."""
    from openpyxl import load_workbook

    open_zip(content, allowance)
    try:
        with (
            warnings.catch_warnings(action="ignore"),  # of styles and extensions, which are not read
            closing(load_workbook(io.BytesIO(content), read_only=True, data_only=True)) as book,
        ):
            return [table for table in _tables(book.worksheets) if table.rows]
    except Fault:
        raise
    except Exception as error:  # openpyxl has no error class of its own for a damaged file
        raise Fault("the workbook is damaged; open it in a spreadsheet, and save it again", error) from None


def _tables(sheets: list[Any]) -> Iterator[Table]:
    count, texts = 0, Allowance()  # a workbook stores a text once, however many cells have it
    for sheet in sheets:
        sheet.reset_dimensions()  # some programs state them wrongly, and rows past them would be lost
        rows: list[list[Any]] = []
        for number, row in enumerate(sheet.iter_rows(values_only=True)):
            count += max(len(row), 1)
            check_cells(count)
            if any(cell not in (None, "") for cell in row):
                texts.spend(sum(len(cell) for cell in row if isinstance(cell, str)))
                rows += [[]] * (number - len(rows))
                rows.append([cell.replace("_x000D_", "") if isinstance(cell, str) else cell for cell in row])
        yield Table(rows, name=sheet.title, is_hidden=sheet.sheet_state != "visible")
