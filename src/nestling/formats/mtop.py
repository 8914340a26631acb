"""MTOP's decoupled trees, which leave out the words that are in no slot, laid back onto their text."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice, pairwise, product

from nestling.formats import top
from nestling.formats.brackets import OPENING, anchor, parse_brackets, unspaced
from nestling.formats.collector import Collector
from nestling.formats.findings import Fault
from nestling.formats.format import Format
from nestling.formats.records import Record
from nestling.formats.source import Source
from nestling.tree import Span
from nestling.words import word_spans

MAX_NODES = 100
MAX_TRIES = 5000  # of ways to place the slots of one text

_TEXT_KEYS, _TREE_KEYS = ("question", "utterance", "text"), ("logical_form", "semantic_parse")
_TEXT_COLUMN, _TREE_COLUMN = 3, 6  # of the original release's tables

_Range = tuple[int, int]


def _is_original_row(cells: list[str]) -> bool:
    return (
        len(cells) > _TREE_COLUMN and cells[1].startswith("IN:") and bool(OPENING.match(cells[_TREE_COLUMN]))
    )


def _recognises(source: Source) -> bool:
    as_json = any(record.first_key(*_TREE_KEYS) for record in source.sample)
    return as_json or any(_is_original_row(line.split("\t")) for line in source.head)


def _read(source: Source, out: Collector) -> None:
    if source.is_json:
        out.each(source.records(), _read_record)
        return
    for number, line in source.filled_lines():
        cells = line.split("\t")
        with out.at(number):
            if _is_original_row(cells):
                out.skip(top.OTHER_COLUMNS)
                _add(cells[_TEXT_COLUMN], cells[_TREE_COLUMN], out)
            elif len(cells) > 1 and OPENING.search(cells[-1]):
                if any(cells[:-2]):
                    out.skip(top.OTHER_COLUMNS)
                _add(cells[-2], cells[-1], out)
            elif not top.is_header(cells):
                raise Fault("a row is not a text, a tab and a tree; correct or remove it", line)


def _read_record(record: Record, out: Collector) -> None:
    out.skip_others(record, _TEXT_KEYS, _TREE_KEYS)
    _add(record.text(*_TEXT_KEYS), record.text(*_TREE_KEYS), out)


def _add(text: str, tree: str, out: Collector) -> None:
    words, root, spans = parse_brackets(tree)
    if len(spans) > MAX_NODES:
        raise Fault(f"a decoupled tree has more than {MAX_NODES} nodes; split the example")
    letters = "".join(words)
    cuts = sorted({0, len(letters), *(edge for span in spans for edge in (span.start, span.end))})
    phrases = [letters[start:end] for start, end in pairwise(cuts)]  # the words between two brackets
    nodes = [(cuts.index(span.start), cuts.index(span.end)) for span in spans]  # each a run of phrases
    if letters == unspaced(text):
        out.add(text, root, anchor(text, spans), nested=True)
        return
    occurrences = _occurrences(text, phrases)
    tries = dict.fromkeys([*_left_to_right(occurrences), *islice(product(*occurrences), MAX_TRIES)])
    fitting = [places for places in tries if _fits(places, nodes)]
    if not fitting:
        raise Fault("the slots cannot be laid onto the text without overlapping; correct the tree", tree)
    in_order = [places for places in fitting if list(places) == sorted(places)] or fitting
    if len(in_order) > 1:
        out.warn("a slot's words are in the text more than once; the first that fits best was taken", text)
    best = min(in_order, key=lambda places: sum(end - start for start, end in _hulls(places, nodes)))
    placed = [Span(span.label, *hull) for span, hull in zip(spans, _hulls(best, nodes), strict=True)]
    out.add(text, root, anchor(text, placed), nested=True)


def _occurrences(text: str, phrases: list[str]) -> list[list[_Range]]:
    """Where each phrase is in the text without its spaces: as whole words, if it is anywhere so."""
    letters = unspaced(text)
    letters_before = [0, *accumulate(not character.isspace() for character in text)]
    edges = {letters_before[edge] for word in word_spans(text) for edge in word}
    all_places = []
    for phrase in phrases:
        matches = islice(re.finditer(re.escape(phrase), letters), MAX_TRIES)
        places = [match.span() for match in matches]
        if not places:
            raise Fault("the words of a slot are not in the text; make them the same", phrase)
        all_places.append([place for place in places if edges.issuperset(place)] or places)
    return all_places


def _left_to_right(occurrences: list[list[_Range]]) -> Iterator[tuple[_Range, ...]]:
    """The plainest way, if there is one. Where words repeat, trying each way in turn may not reach it."""
    places = [(0, 0)]
    for choices in occurrences:
        places += [place for place in choices if place[0] >= places[-1][1]][:1]
    if len(places) > len(occurrences):
        yield tuple(places[1:])


def _fits(places: Sequence[_Range], nodes: list[_Range]) -> bool:
    """Whether no two phrases overlap, and no node would swallow a phrase that is not its own."""
    if any(left[1] > right[0] for left, right in pairwise(sorted(places))):
        return False
    ranks = {place: rank for rank, place in enumerate(sorted(places))}
    return all(
        ranks[max(places[first:stop])] - ranks[min(places[first:stop])] == stop - first - 1
        for first, stop in nodes
        if first < stop
    )


def _hulls(places: Sequence[_Range], nodes: list[_Range]) -> list[_Range]:
    return [
        (min(places[first:stop])[0], max(places[first:stop])[1]) if first < stop else (0, 0)
        for first, stop in nodes
    ]


FORMAT = Format("mtop", _recognises, _read)
