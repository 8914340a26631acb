"""One line of the file of examples: what it holds, and how a tree is written as one."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from nestling.dataset import Finding
from nestling.decoding.gazetteer import folded
from nestling.errors import DataError
from nestling.formats.collector import Collector
from nestling.formats.native import read_record
from nestling.formats.records import parse_json
from nestling.formats.source import Source
from nestling.tree import NO_INTENT, Label, Tree, single_labels

Link = tuple[Label | None, Label]  # a parent and its child; a root has no parent

_TREE_KEYS = {"text", "label", "kind", "start", "end", "children", "value", "role", "group", "choices"}
_MODELS_KEYS = {"confidence", "intents", "out_of_scope", "alternatives"}


@dataclass(frozen=True, eq=False)
class Line:
    content: bytes  # without its end
    tree: Tree | None
    findings: tuple[Finding, ...]  # whose place is unknown, since lines move

    @classmethod
    def read(cls, content: bytes) -> "Line":
        out = Collector("")
        with out.at(1):
            if text := Source.decode(Path(), content).text.strip():
                out.each(parse_json(text, 1), read_record)
        if out.examples[1:]:
            out.warn("a line holds several examples, which cannot be edited here; give each its own line")
        return cls(content, out.examples[0].tree if len(out.examples) == 1 else None, tuple(out.findings))

    @cached_property
    def id(self) -> str:
        """Of its content, so that it names the same example after any edit of other lines."""
        return hashlib.sha256(self.content).hexdigest()[:24]

    @cached_property
    def links(self) -> frozenset[Link]:
        return frozenset(links_of(self.tree) if self.tree else ())

    @cached_property
    def labels(self) -> frozenset[Label]:
        return frozenset(child for _, child in self.links) - {NO_INTENT}

    @cached_property
    def phrases(self) -> frozenset[tuple[str, Label]]:
        """The words of each node below the root, with its label."""
        nodes = list(self.tree.walk()) if self.tree else []
        return frozenset((node.text.casefold(), node.full_label) for node in nodes[1:])

    @cached_property
    def searched(self) -> str:
        """Its text and labels, as a search compares them."""
        return searchable(" ".join([self.tree.text if self.tree else "", *map(str, self.labels)]))


def searchable(text: str) -> str:
    return folded(text.casefold())


def links_of(tree: Tree) -> Iterator[Link]:
    roots = single_labels(tree.full_label)
    yield from ((None, root) for root in roots)
    for node in tree.walk():
        for parent in roots if node is tree else [node.full_label]:
            yield from ((parent, child.full_label) for child in node.children)


def tree_from(native: dict[str, Any]) -> Tree:
    """Checked as a line of the file would be."""
    line = Line.read(json.dumps(native).encode())
    if line.tree is None:
        raise DataError(line.findings[0].message if line.findings else "this is no tree")
    return line.tree


def written(tree: Tree, earlier: Line | None = None) -> bytes:
    """With none of a model's scores, and with the keys that the user gave the earlier line's nodes."""
    native = tree.to_dict()
    nodes = list(_nodes(native))
    for node in nodes:
        for key in _MODELS_KEYS:
            node.pop(key, None)
    if earlier is not None:
        root, *below = _nodes(parse_json(earlier.content.decode("utf-8-sig"), 1)[0])
        for old, new in [(root, native), *((old, _same_node(old, nodes[1:])) for old in below)]:
            new |= {key: value for key, value in old.items() if key not in _TREE_KEYS | _MODELS_KEYS}
    return json.dumps(native, ensure_ascii=False).encode(errors="backslashreplace")


def _nodes(native: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield native
    for child in native.get("children") or ():
        yield from _nodes(child)


def _same_node(old: dict[str, Any], nodes: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """The one most like it, if any is still like it."""

    def likeness(node: dict[str, Any]) -> int:
        return sum(node[key] == old.get(key) for key in ("label", "text", "start", "end"))

    return max((node for node in nodes if likeness(node) > 1), key=likeness, default={})
