"""Parsing a column of a table, for Ray Data and its like."""

import json
import os
from typing import Any

import numpy as np

from nestling.errors import DataError, TextTooLongError, or_refusal
from nestling.runtime.parser import load


class BatchParser:
    """Hand this class to `map_batches`. It adds each text's tree as JSON, to an Arrow table or to arrays.

    A row that is refused, or has no text, gets `{"error": ...}`. Other arguments go to `nestling.load`.
    """

    def __init__(
        self, folder: str | os.PathLike[str], *, text: str = "text", tree: str = "tree", **options: Any
    ) -> None:
        self._parser, self._text, self._tree = load(folder, **options), text, tree

    def __call__(self, batch: Any) -> Any:
        is_arrow = hasattr(batch, "append_column")  # which spares the others an import of pyarrow
        columns = list(batch.column_names if is_arrow else batch)
        if self._text not in columns:
            raise DataError(f"there is no column {self._text!r}; name one of {columns} as text=")
        if self._tree in columns:
            raise DataError(f"there is a column {self._tree!r} already; give another name as tree=")
        texts = batch[self._text].to_pylist() if is_arrow else batch[self._text]
        trees = [json.dumps(self._answer(text)) for text in texts]
        if not is_arrow:
            return {**batch, self._tree: np.array(trees, dtype=object)}
        import pyarrow

        return batch.append_column(self._tree, pyarrow.array(trees, pyarrow.string()))

    def _answer(self, text: object) -> dict[str, Any]:
        if not isinstance(text, str):
            return {"error": "the row has no text"}
        tree = or_refusal(self._parser.parse, text)
        return {"error": str(tree)} if isinstance(tree, TextTooLongError) else tree.to_dict()
