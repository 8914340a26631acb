"""Prodigy writes a row for each task that was done on a text. Here they become one row for the text."""

from collections.abc import Iterable, Iterator
from itertools import combinations

from nestling.formats.collector import Collector
from nestling.formats.findings import Fault
from nestling.formats.records import Record, at_line

KEYS = ("_input_hash", "_task_hash", "_view_id", "_is_binary")
TURNED_DOWN = ("reject", "ignore")


def one_row_a_text(records: Iterable[Record | Fault], out: Collector) -> Iterator[Record | Fault]:
    texts: dict[object, list[Record]] = {}
    for number, record in enumerate(records):
        if isinstance(record, Fault) or record.get("answer") in TURNED_DOWN:
            yield record
        else:
            digest = record.get("_input_hash")
            texts.setdefault(number if digest is None else repr((digest, record.get("text"))), []).append(
                record
            )
    has_spans = any(row.get("spans") for rows in texts.values() for row in rows)
    for rows in texts.values():
        merged = None
        with out.at(rows[0].line):
            if has_spans:
                _report_partial_spans(rows, out)
            merged = _merged(rows, out) if len(rows) > 1 else rows[0]
        if merged is not None:
            yield merged


def _is_yes_or_no(row: Record) -> bool:
    return bool(row.get("_is_binary")) or row.get("_view_id") == "ner"


def _is_about_spans(row: Record) -> bool:
    return "spans" in row or row.get("_view_id") in ("ner_manual", "spans_manual")


def _report_partial_spans(rows: list[Record], out: Collector) -> None:
    asked = [row for row in rows if _is_about_spans(row)]
    if asked and all(map(_is_yes_or_no, asked)):
        message = "only yes or no was asked of a text's spans, and its other words are learnt as no entity"
        out.warn(f"{message}; check that it has no more", rows[0].get("text"))
    elif not asked and any(row.get("_view_id") in ("choice", "classification") for row in rows):
        message = "a text was given a class and never a task on spans, so it is learnt as having none"
        out.warn(message, rows[0].get("text"))


def _merged(rows: list[Record], out: Collector) -> Record:
    merged = at_line(rows[0].line)
    for row in rows:
        for key, value in row.items():
            earlier = merged.get(key)
            if isinstance(earlier, list) and isinstance(value, list):
                merged[key] = earlier + value
            elif earlier is None:
                merged[key] = value
    spans = {
        _identity(span): span for span in merged.records("spans") if span.get("answer") not in TURNED_DOWN
    }
    merged["spans"] = [
        *spans.values(),
        *(s for s in merged.records("spans") if s.get("answer") in TURNED_DOWN),
    ]
    if any(isinstance(row.get("label"), str) for row in rows):  # a class to which the answer was yes
        merged["accept"] = [*merged.sequence("accept"), *(row["label"] for row in rows if row.get("label"))]
        del merged["label"]
    if _disagree([row for row in rows if not _is_yes_or_no(row)]):
        out.warn("rows of one text disagree, and all their labels were kept; review it", merged.get("text"))
    return merged


def _identity(span: Record) -> tuple[str, int, int]:
    return span.name("label"), span.integer("start"), span.integer("end")


def _disagree(rows: list[Record]) -> bool:
    """Whether the same question has two answers. Tasks on different labels are different questions."""
    classes = {frozenset(row.names("accept")) for row in rows if "accept" in row}
    spans = {frozenset(map(_identity, row.records("spans"))) for row in rows if _is_about_spans(row)}
    return len(classes) > 1 or any(
        {name for name, *_ in one} & {name for name, *_ in other} for one, other in combinations(spans, 2)
    )
