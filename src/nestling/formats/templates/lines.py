"""The templates under one key, as they were typed, each with its line."""

import re
from collections.abc import Iterator
from typing import Any

from nestling.formats.documents import line_of_key, node_under
from nestling.formats.findings import Fault
from nestling.formats.records import Record
from nestling.formats.yaml_nodes import line_of

_COMMENT = re.compile(r"^#.*|\s#(\s.*)?$")
_QUOTED = re.compile(r""""([^"]*)"|'([^']*)'""")


def numbered_items(record: Record, key: str) -> Iterator[tuple[int, Any]]:
    """The items of a list, or the lines of a block after `|`. A plain `1.50` or `true` is text here."""
    written, node, line = record[key], node_under(record, key), line_of_key(record, key)
    if written is None:
        return
    if node is None:
        items = written.split("\n") if isinstance(written, str) else written
        yield from ((line, item) for item in (items if isinstance(items, list) else [items]) if item != "")
    elif node.id == "sequence":
        for item, own in zip(written, node.value, strict=True):
            if own.value != "":
                yield line_of(own), own.value if own.id == "scalar" else item
    elif node.id == "mapping":
        yield line, written
    elif node.style == "|":
        lines = enumerate(map(_bare, written.split("\n")), line_of(node) + 1)
        yield from ((number, text) for number, text in lines if text)
    elif node.end_mark.line - node.start_mark.line > (2 if node.style == ">" else 0):
        raise Fault(
            "YAML joins these lines into one; for a template a line, write '|' after the colon", key, line
        )
    else:
        yield line_of(node), node.value


def _bare(line: str) -> str:
    """In a block, people still write the dashes, quotes and comments of a list."""
    text = _COMMENT.sub("", line.strip()).removeprefix("- ").strip()
    return text[1:-1] if _QUOTED.fullmatch(text) else text
