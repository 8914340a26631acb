"""A parser's output, one prediction a line, laid onto the gold texts so that offsets can be compared."""

import os
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

from nestling.calls.answers import Answer
from nestling.calls.from_trees import calls_without_tools
from nestling.dataset import Dataset, Example
from nestling.errors import DataError
from nestling.formats import native, top
from nestling.formats.brackets import anchor, unspaced
from nestling.formats.call_lines import read_call
from nestling.formats.collector import Collector
from nestling.formats.records import Record, parse_json
from nestling.formats.source import Source
from nestling.tree import NO_INTENT, Span, Tree, assemble


def read_predictions(path: str | os.PathLike[str], gold: Dataset) -> list[Tree | Answer | None]:
    """A tree or calls for each gold row; None where they are malformed, or their words are not the gold's."""
    source = Source.open(Path(path))
    lines = [line for _, line in source.lines() if not top.is_header(top.cells_of(line))]
    filled = [line for line in lines if line.strip()]
    if len(filled) == len(gold):
        lines = filled
    elif len(lines) < len(gold) or any(line.strip() for line in lines[len(gold) :]):
        raise DataError(
            f"{path} has {len(filled):,} predictions for {len(gold):,} gold examples; "
            "write one line for each, in the same order"
        )
    pairs = [
        (_parse(line, source.is_json), wanted) for line, wanted in zip(lines, gold.examples, strict=False)
    ]
    for got, wanted in pairs:
        if isinstance(got, Answer) and wanted.calls is None:
            raise DataError(
                f"{path} has calls where {wanted.place} has a tree; give gold calls, or predict trees"
            )
    return [got and _for_example(got, wanted) for got, wanted in pairs]


def _parse(line: str, is_json: bool) -> Tree | Answer | None:
    out = Collector("")
    with out.at(1):
        if is_json:
            records = list(parse_json(line, 1))
            if len(records) == 1 and isinstance(records[0], Record) and "calls" in records[0]:
                return _answer(records[0], out)
            out.each(records, native.read_record)
        else:
            top.read_tree(top.tree_cell(top.cells_of(line)), [], out)
    return out.examples[0].tree if len(out.examples) == 1 and out.examples[0].whole else None


def _answer(record: Record, out: Collector) -> Answer:
    tree = assemble(record.text("text"), NO_INTENT, (), native.read_confidence(record))
    calls = tuple(read_call(call, out) for call in record.records("calls"))
    return Answer(replace(tree, out_of_scope=record.get("out_of_scope") is True), calls)


def _for_example(got: Tree | Answer, wanted: Example) -> Tree | Answer | None:
    tree = _onto(got.tree if isinstance(got, Answer) else got, wanted.tree)
    if tree is None or wanted.calls is None:
        return tree
    if isinstance(got, Answer):
        return Answer(replace(tree, out_of_scope=got.out_of_scope), got.guess)
    return Answer(tree, calls_without_tools(tree))


def _onto(tree: Tree, gold: Tree) -> Tree | None:
    if tree.text == gold.text:
        return tree
    if unspaced(tree.text) != unspaced(gold.text):
        return None
    letters_before = [0, *accumulate(not character.isspace() for character in tree.text)]
    spans = [
        Span(
            node.full_label,
            letters_before[node.start],
            letters_before[node.end],
            node.confidence,
            node.value,
            node.choices,
        )
        for node in tree.walk()
    ]
    return assemble(gold.text, tree.full_label, anchor(gold.text, spans[1:]), tree.confidence, tree.choices)
