"""CoNLL: a token a line, an empty line after each text, and a column of tags for each level of nesting."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import dropwhile, groupby, islice, pairwise
from typing import NamedTuple

from nestling.dataset import Dataset, Example
from nestling.formats.collector import Collector
from nestling.formats.findings import Fault
from nestling.formats.format import Format
from nestling.formats.losses import Losses
from nestling.formats.source import Source
from nestling.formats.tokens import CONLL_LAYOUT, TAG, Tokens
from nestling.tree import NO_INTENT, Tree

_ROWS_SAMPLED = 2000
_DOCUMENT_MARK = "-DOCSTART-"
_LABEL_STUDIO_ROW = re.compile(r"(\S+) (-X-) (_) ([BI]-(?:(?! O\b| [BI]-).)+)")  # its labels may hold spaces
_PHRASE_TAG = re.compile(r".[-_](NP|VP|PP|ADJP|ADVP|SBAR|PRT|CONJP|INTJ|LST|UCP|NC|VC|PC)")
_NUMBER = re.compile(r"\d+([-.]\d+)?")  # CoNLL-U also numbers tokens as 2-3 and 4.1
_TAG_AFTER_A_MARK = re.compile(r'[,;|]"?(O|[BIES]-[\w-]+)"?$')


class _Layout(NamedTuple):
    width: int
    token: int
    tags: list[int]
    only_chunks: bool


def _cells(line: str) -> list[str]:
    if "\t" not in line and (exported := _LABEL_STUDIO_ROW.fullmatch(line.strip())):
        return list(exported.groups())
    cells = line.strip(" \t").split("\t" if "\t" in line.strip() else " ")
    return [cell.strip(" ") for cell in cells if cell.strip(" ")]


def _holds_token(line: str) -> bool:
    """Not so an empty line, or the mark that starts a document. Either ends a text."""
    return line.split(maxsplit=1)[:1] not in ([], [_DOCUMENT_MARK])


def _are_chunks(tags: Sequence[str]) -> bool:
    """Phrase chunks are written as BIO tags too. A rare phrase type must not pass them off as entities."""
    phrases = [tag for tag in tags if tag != "O"]
    return bool(phrases) and _mostly(_PHRASE_TAG, phrases)


def _mostly(pattern: re.Pattern[str], cells: Sequence[str]) -> bool:
    return 2 * sum(map(bool, map(pattern.fullmatch, cells))) >= len(cells)


def _layout(source: Source) -> _Layout | None:
    rows = [_cells(line) for _, line in islice(source.filled_lines(), _ROWS_SAMPLED) if _holds_token(line)]
    tagged = [row for row in rows if any(map(TAG.fullmatch, row[1:]))]
    if 2 * len(tagged) < sum(not row[0].startswith("#") for row in rows) or not tagged:
        return None
    width = Counter(map(len, tagged)).most_common(1)[0][0]
    columns = list(zip(*(row for row in tagged if len(row) == width), strict=True))
    tags = [at for at in range(1, width) if _mostly(TAG, columns[at])]
    if not tags:
        return None
    token = next((at for at in range(tags[0]) if not _mostly(_NUMBER, columns[at])), tags[0] - 1)
    # Beside the token, with no part of speech between, VP or PC may well be an entity.
    chunks = [
        at
        for at in tags
        if _are_chunks(columns[at]) and (at > token + 1 or any(tag[2:] == "NP" for tag in columns[at]))
    ]
    return _Layout(width, token, [at for at in tags if at not in chunks] or tags, chunks == tags)


def _recognises(source: Source) -> bool:
    """Also a table of tags with the wrong separator, so that the reader can say what to change."""
    marked = sum(bool(_TAG_AFTER_A_MARK.search(line)) for line in source.head)
    return not source.is_json and (_layout(source) is not None or 2 * marked > len(source.head))


def _read(source: Source, out: Collector) -> None:
    layout = _layout(source)
    if layout is None:
        raise Fault(f"no column holds tags such as O and B-NAME; {CONLL_LAYOUT}")
    others = set(range(layout.width)) - {layout.token, *layout.tags}
    out.skip(*(f"column {at + 1}" for at in sorted(others)))
    if layout.only_chunks:
        out.warn("the only tags are phrase chunks such as NP, and they were read as entities")
    for filled, lines in groupby(source.lines(), key=lambda numbered: _holds_token(numbered[1])):
        cells = ((number, _cells(line)) for number, line in lines if filled)
        # Only above a text: further down, a hashtag with a mistyped tag must not pass for a comment.
        rows = dict(dropwhile(lambda numbered: _is_remark(numbered[1], layout, out), cells))
        if rows:
            with out.at(next(iter(rows))):
                _read_text(rows, layout, out)


def _is_remark(row: list[str], layout: _Layout, out: Collector) -> bool:
    if row[0].startswith("#") and not (len(row) == layout.width and TAG.fullmatch(row[layout.tags[-1]])):
        out.skip("comments")
        return True
    return False


def _read_text(rows: dict[int, list[str]], layout: _Layout, out: Collector) -> None:
    uneven = {number: row for number, row in rows.items() if len(row) != layout.width}
    for number, row in uneven.items():
        message = f"a line does not have {layout.width} columns like the others; correct or remove it"
        remedy = "if a token or a label holds a space, put tabs between the columns"
        out.error(Fault(f"{message}, or {remedy}", " ".join(row), number))
    if not uneven:
        columns = list(zip(*rows.values(), strict=True))
        tokens = Tokens(columns[layout.token])
        spans = [span for at in layout.tags for span in tokens.tagged(columns[at], list(rows), out)]
        out.add(tokens.text, NO_INTENT, spans, nested=True)


def _write(dataset: Dataset, losses: Losses) -> Iterator[str]:
    losses.note_declarations(dataset)
    width = 1 + max((level for tree in dataset for level, _ in _slots(tree)), default=0)
    for example in dataset.examples:
        _note_losses(example, losses)
        tree, slots = example.tree, list(_slots(example.tree))
        edges = sorted({0, len(tree.text), *(edge for _, node in slots for edge in (node.start, node.end))})
        tokens = [
            token
            for start, end in pairwise(edges)
            for token in re.compile(r"\S+").finditer(tree.text, start, end)
        ]
        if any(token[0] == _DOCUMENT_MARK for token in tokens):
            losses.note(f"the word {_DOCUMENT_MARK}; the example was left out", example)
            continue
        if " ".join(token[0] for token in tokens) != tree.text:
            losses.note("a text's spacing; its tokens read back with one space between them", example)
        tags = {token.start(): ["O"] * width for token in tokens}
        for level, node in slots:
            for count, start in enumerate(at for at in range(node.start, node.end) if at in tags):
                tags[start][level] = f"{'I' if count else 'B'}-{node.label}".replace("\t", " ")
        yield from ("\t".join([token[0], *tags[token.start()]]) for token in tokens)
        yield ""


def _slots(node: Tree, level: int = 0) -> Iterator[tuple[int, Tree]]:
    if node.kind == "slot":
        yield level, node
    for child in node.children:
        yield from _slots(child, level + (node.kind == "slot"))


def _note_losses(example: Example, losses: Losses) -> None:
    losses.note_values(example)
    losses.note_choices(example)
    for node in example.tree.walk():
        if node.kind == "intent":
            losses.note("an intent, which was left out", example, node.label)
        elif node.role or node.group:
            losses.note("a role or group, which was left out", example, node.full_label)


FORMAT = Format("conll", _recognises, _read, _write)
