"""TOP and TOPv2 tables, and bare bracket trees, one a line."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress

from nestling.dataset import Dataset
from nestling.formats.brackets import OPENING, anchor, parse_brackets, unspaced
from nestling.formats.collector import Collector
from nestling.formats.findings import Fault
from nestling.formats.format import Format
from nestling.formats.losses import Losses
from nestling.formats.source import Source

OTHER_COLUMNS = "columns other than the text and the tree"
_TREE_HEADINGS = ("semanticparse", "seqlogical")


def cells_of(line: str) -> list[str]:
    """A '"' is an ordinary character, unless the tree's own cell shows that a spreadsheet saved the table."""
    cells, separator = line.split("\t"), None
    if len(cells) > 1:
        separator = "\t" if any(cell.startswith('"') and OPENING.match(cell, 1) for cell in cells) else None
    elif (opening := OPENING.search(line)) and (before := line[: opening.start()].removesuffix('"')[-1:]):
        separator = before if before in ",;|" else None
    if separator:
        with suppress(csv.Error):
            cells = next(csv.reader([line], delimiter=separator))
    return [cell for cell in cells if cell.strip()]


def tree_cell(cells: list[str]) -> str:
    last = cells[-1] if cells else ""
    return last if "\\[" in last else next((cell for cell in reversed(cells) if OPENING.search(cell)), last)


def is_header(cells: list[str]) -> bool:
    names = [
        re.sub(r'[ _"-]', "", name) for name in re.split("[\t,;|]", "\t".join(cells).lower(), maxsplit=50)
    ]
    named = len(set(names)) > 1 and any(name in _TREE_HEADINGS for name in names)
    return named and not any(map(OPENING.search, cells))


def _is_plain_row(cells: list[str]) -> bool:
    """Whether this is a row of text with no annotation, which repeats the text in place of a tree."""
    return len(cells) > 1 and unspaced(cells[0]).replace("\\", "") == unspaced(cells[-1]).replace("\\", "")


def _recognises(source: Source) -> bool:
    rows = [line.split("\t") for line in source.head]
    plain = bool(rows) and all(len(row) == 3 and _is_plain_row(row) for row in rows)
    return not source.is_json and (plain or any(OPENING.search(line) for line in source.head))


def _is_row(cells: list[str]) -> bool:
    return bool(OPENING.search(tree_cell(cells))) or _is_plain_row(cells)


def _read(source: Source, out: Collector) -> None:
    is_table = any(len(cells) > 1 and _is_row(cells) for cells in map(cells_of, source.head))
    started = has_domains = False
    for number, line in source.filled_lines():
        cells = cells_of(line)
        with out.at(number):
            if is_header(cells):
                has_domains = "domain" in line.lower()  # TOPv2's, which only repeats the file's name
                continue
            if _is_row(cells) or not is_table:
                started, tree = True, tree_cell(cells)
                cells.remove(tree)
                letters = read_tree(tree, cells, out)
                if sum(unspaced(cell) != letters for cell in cells) > has_domains:
                    out.skip(OTHER_COLUMNS)
            elif not line.strip(' \t,;|"'):
                continue
            elif started:
                raise Fault("a row has no tree; add one, or remove the row", line)
            else:
                out.warn("a line above the table was skipped", line)
    _report_missing_intents(out)


def read_tree(tree: str, beside: list[str], out: Collector) -> str:
    """Add a tree, laid onto the first of the cells beside it that has its words. Give those, unspaced."""
    words, root, spans = parse_brackets(tree)
    letters = "".join(words)
    text = next((cell for cell in beside or [" ".join(words)] if unspaced(cell) == letters), None)
    if text is None:
        remedy = "make them the same, or use --format mtop if the trees leave words out"
        raise Fault(f"the words of the tree are not those of the text beside it; {remedy}", tree)
    if beside and text != beside[0] and " " in beside[0].strip():
        out.warn(
            "the first column does not have the tree's words, so a later one was read as the text", beside[0]
        )
    out.add(text, root, anchor(text, spans), nested=True)
    return letters


def _report_missing_intents(out: Collector) -> None:
    """A title or a misplaced bracket reads as a tree with no intent, which among intents is seldom meant."""
    if any(
        node.kind == "intent" for example in out.examples for node in (example.tree, *example.tree.children)
    ):
        for example in out.examples:
            if example.tree.label is None:
                with out.at(example.place.line):
                    out.warn(
                        "no [IN:… ] covers the whole line, so it was read with no intent", example.tree.text
                    )


def _write(dataset: Dataset, losses: Losses) -> Iterator[str]:
    losses.note_declarations(dataset)
    for example in dataset.examples:
        tree = example.tree
        losses.note_values(example)
        losses.note_choices(example)
        text, brackets = re.sub("[\t\n\r]", " ", tree.text), tree.to_top().replace("\t", "\\ ")
        if text != tree.text or any("\t" in str(node.full_label) for node in tree.walk()):
            losses.note("a tab or a line break, which became a space", example)
        words, root, _ = parse_brackets(brackets)
        if root.kind != tree.kind:
            losses.note("the difference between a root and one node that covers all its words", example)
        yield f"{text}\t{' '.join(words)}\t{brackets}"


FORMAT = Format("top", _recognises, _read, _write)
