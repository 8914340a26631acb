"""Nestling's own JSON lines: `Tree.to_dict`, one a line, as written by the parser or corrected by hand."""

import json
from collections.abc import Iterator
from typing import Any

from nestling.dataset import Dataset
from nestling.formats.collector import TOO_DEEP, Collector
from nestling.formats.documents import plain
from nestling.formats.findings import Fault
from nestling.formats.format import Format
from nestling.formats.losses import Losses
from nestling.formats.records import Record
from nestling.formats.source import Source
from nestling.tree import MAX_DEPTH, NO_INTENT, Kind, Label, Span

_KEYS = (
    "text",
    "label",
    "kind",
    "start",
    "end",
    "confidence",
    "value",
    "role",
    "group",
    "choices",
    "children",
)


def _recognises(source: Source) -> bool:
    return source.has_keys("text", "children") or source.has_keys("text", "kind", "label")


def read_record(record: Record, out: Collector) -> None:
    if "error" in record and "label" not in record:
        out.warn("a line holds a parser's refusal and no tree, and was left out", record["error"])
        return
    text = record.text("text")
    root = NO_INTENT if record.get("label") is None else _label(record, "intent")
    out.skip_others(record, *_KEYS, "intents")
    if record.get("value") is not None:
        out.skip("the value of a root")
    spans = list(_below(record, text, Span(root, 0, len(text)), 1, out))
    out.add(text, root, spans, nested=True, confidence=read_confidence(record), choices=_choices(record))


def _below(record: Record, text: str, parent: Span, depth: int, out: Collector) -> Iterator[Span]:
    children = [(_span(child, text, parent), child) for child in record.records("children")]
    position = parent.start
    for span, child in sorted(children, key=lambda pair: pair[0][1:3]):
        if depth >= MAX_DEPTH:
            raise Fault(TOO_DEEP)
        if span.start < position:
            raise Fault(
                "two children of one node overlap; put one inside the other", text[span.start : span.end]
            )
        position = span.end
        out.skip_others(child, *_KEYS)
        yield span
        yield from _below(child, text, span, depth + 1, out)


def _span(node: Record, text: str, parent: Span) -> Span:
    if node.first_key("start", "end"):
        start, end = node.integer("start"), node.integer("end")
    else:
        words = node.text("text")
        start = text.find(words, parent.start, parent.end)
        if start < 0 or text.find(words, start + 1, parent.end) >= 0:
            raise Fault('a node\'s text is not in its parent exactly once; give its "start" and "end"', words)
        end = start + len(words)
    if node.get("text") is not None and node.text("text") != text[start:end]:
        message = 'a node\'s text is not the text at its offsets; correct one, or remove "start" and "end"'
        raise Fault(message, f"{node['text']} | {text[start:end]}")
    if not parent.start <= start <= end <= parent.end:
        raise Fault("a node reaches outside its parent; correct its offsets", f"{start}-{end}")
    return Span(_label(node, "slot"), start, end, read_confidence(node), node.get("value"), _choices(node))


def _label(node: Record, usual: Kind) -> Label:
    kind = node.get("kind") or usual
    if kind not in ("intent", "slot"):
        raise Fault('"kind" must be "intent" or "slot"', kind)
    return Label(kind, node.name("label"), node.optional_name("role"), node.optional_name("group"))


def read_confidence(node: Record) -> float | None:
    confidence = node.get("confidence")
    if confidence is not None and not (isinstance(confidence, int | float) and 0 <= confidence <= 1):
        raise Fault('"confidence" must be a number from 0 to 1, or be left out', confidence)
    return confidence


def _choices(node: Record) -> dict[str, Any]:
    choices = {name: value for name, value in plain(node.record("choices")).items() if value is not None}
    for name, value in choices.items():
        if not all(
            isinstance(item, str | int | float) for item in (value if isinstance(value, list) else [value])
        ):
            raise Fault("a choice must be a text, a number, true or false, or a list of those", name)
    return choices


def _write(dataset: Dataset, losses: Losses) -> Iterator[str]:
    losses.note_declarations(dataset)
    return (json.dumps(tree.to_dict(), ensure_ascii=False) for tree in dataset)


FORMAT = Format("json", _recognises, lambda source, out: out.each(source.records(), read_record), _write)
