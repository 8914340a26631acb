"""The rows of a Parquet file."""

import json
import math
from contextlib import suppress
from typing import Any

from nestling.formats.archives import Allowance
from nestling.formats.findings import Fault
from nestling.formats.tables import Table, check_cells

PARQUET = b"PAR1\x15"


def read_parquet(content: bytes, allowance: Allowance) -> Table:
    try:
        import pyarrow
    except ModuleNotFoundError:
        remedy = 'in Nestling\'s folder, run pip install ".[parquet]"'
        raise Fault(f"reading Parquet needs the parquet extra: {remedy}") from None
    try:
        return _read(pyarrow.py_buffer(content), allowance)
    except (pyarrow.ArrowException, OSError, ValueError, KeyError, OverflowError, RecursionError) as error:
        raise Fault("the Parquet file is damaged or cut short; save it again", error) from None


def _read(content: Any, allowance: Allowance) -> Table:
    from pyarrow.parquet import ParquetFile

    file = ParquetFile(content)
    groups = [file.metadata.row_group(number) for number in range(file.num_row_groups)]
    check_cells(sum(group.num_rows * group.num_columns for group in groups))
    allowance.spend(sum(max(group.total_byte_size, 0) for group in groups))
    file.scan_contents()  # this raises for a damaged column, where asking for its sizes ends the process
    chunks = [group.column(number) for group in groups for number in range(group.num_columns)]
    check_cells(sum(chunk.num_values for chunk in chunks))
    # A repeated text is stored once. It stays so until the size of all its copies is known.
    repeating = {chunk.path_in_schema for chunk in chunks if chunk.has_dictionary_page}
    file = ParquetFile(content, read_dictionary=list(repeating))
    names, features = file.schema_arrow.names, _features(file.schema_arrow.metadata or {})
    kept = [at for at, name in enumerate(names) if not name.startswith("__index_level_")]  # pandas's
    texts = Allowance()
    rows: list[list[Any]] = []
    for number in range(len(groups)):
        group = file.read_row_group(number, use_threads=False)
        texts.spend(sum(_repeated_bytes(chunk) for at in kept for chunk in group.column(at).chunks))
        columns = [
            [
                _plain(cell, features.get(names[at]))
                for cell in group.column(at).to_pylist(maps_as_pydicts="strict")
            ]
            for at in kept
        ]
        rows += map(list, zip(*columns, strict=True))
    return Table(rows, [names[at] for at in kept])


def _repeated_bytes(array: Any) -> int:
    from pyarrow import compute, types

    if types.is_struct(array.type):
        return sum(map(_repeated_bytes, array.flatten()))
    if types.is_nested(array.type):
        return _repeated_bytes(array.values)
    if types.is_dictionary(array.type):
        return compute.sum(compute.binary_length(array.dictionary).take(array.indices)).as_py() or 0
    return 0


def _features(metadata: dict[bytes, bytes]) -> dict[str, Any]:
    """Hugging Face's datasets store classes and tags as numbers, and their names in this note."""
    with suppress(KeyError, TypeError, ValueError):
        return dict(json.loads(metadata[b"huggingface"])["info"]["features"])
    return {}


def _plain(cell: Any, feature: Any) -> Any:
    """The cell as JSON would have it. Parquet gives every object all the keys that any of them has."""
    known = feature if isinstance(feature, dict) else {}
    if isinstance(cell, list):
        inner = feature[0] if isinstance(feature, list) and feature else known.get("feature")
        return [_plain(item, inner) for item in cell]
    if (
        isinstance(cell, dict) and known.get("_type") == "Sequence"
    ):  # of objects, stored as a list for each key
        rows = zip(*(own if isinstance(own, list) else [own] for own in cell.values()), strict=True)
        return _plain([dict(zip(cell, row, strict=True)) for row in rows], feature)
    if isinstance(cell, dict):
        return {str(key): _plain(item, known.get(key)) for key, item in cell.items() if item is not None}
    if isinstance(cell, int) and isinstance(names := known.get("names"), list):
        return names[cell] if 0 <= cell < len(names) else None  # -1 is a row with no label
    if isinstance(cell, bytes):
        with suppress(UnicodeError):
            return cell.decode()
        return None  # a recording or a picture
    return None if isinstance(cell, float) and math.isnan(cell) else cell
