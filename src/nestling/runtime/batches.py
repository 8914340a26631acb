"""Parsing a column of a table, for Ray Data and its like."""

import json
import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from nestling.errors import DataError, TextTooLongError, or_refusal
from nestling.runtime.parser import load


class BatchParser:
    """Hand this class to `map_batches`. It keeps every column, and adds each text's tree as JSON.

    A row that is refused, or has no text, gets `{"error": ...}`. Other arguments go to `nestling.load`.
    """

    def __init__(
        self, folder: str | os.PathLike[str], *, text: str = "text", tree: str = "tree", **options: Any
    ) -> None:
        self._parser, self._text, self._tree = load(folder, **options), text, tree

    def __call__(self, batch: Mapping[str, Any]) -> dict[str, Any]:
        if self._text not in batch:
            raise DataError(f"there is no column {self._text!r}; name one of {list(batch)} as text=")
        if self._tree in batch:
            raise DataError(f"there is a column {self._tree!r} already; give another name as tree=")
        trees = [json.dumps(self._answer(text)) for text in batch[self._text]]
        return {**batch, self._tree: np.array(trees, dtype=object)}

    def _answer(self, text: object) -> dict[str, Any]:
        if not isinstance(text, str):
            return {"error": "the row has no text"}
        tree = or_refusal(self._parser.parse, text)
        return {"error": str(tree)} if isinstance(tree, TextTooLongError) else tree.to_dict()
