"""SLURP and MASSIVE: JSON lines with an intent, and slots written into the text as `[name : words]`."""

import re

from nestling.formats.brackets import anchor, unspaced
from nestling.formats.collector import Collector, intent, slot
from nestling.formats.findings import Fault
from nestling.formats.format import Format
from nestling.formats.records import Record
from nestling.formats.source import Source
from nestling.tree import Span

_ANNOTATED_KEYS, _TEXT_KEYS = ("sentence_annotation", "annot_utt"), ("sentence", "utt")
_SLOT = re.compile(r"\[([^\[\]:]+):([^\[\]]*)\]")


def _recognises(source: Source) -> bool:
    return any(record.first_key(*_ANNOTATED_KEYS) for record in source.sample)


def _read_record(record: Record, out: Collector) -> None:
    out.skip_others(record, "intent", _ANNOTATED_KEYS, _TEXT_KEYS)
    annotated = record.text(*_ANNOTATED_KEYS)
    parts = _SLOT.split(annotated)  # plain text, then a name, its words and plain text for each slot
    if any(re.search(r"\[[^\[\]:]+ : ", plain) for plain in parts[::3]):
        raise Fault("a slot is not closed; write it as [name : words]", annotated)
    spans, position = [], len(unspaced(parts[0]))
    for name, words, after in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        spans.append(Span(slot(name.strip()), position, position + len(unspaced(words))))
        position = spans[-1].end + len(unspaced(after))
    text = _SLOT.sub(lambda match: match[2].strip(), annotated)
    plain = record.optional_name(*_TEXT_KEYS) or text
    if unspaced(plain) == unspaced(text):
        text = plain
    else:
        out.warn("the annotated text differs from the plain one, and was read in its place", plain)
    out.add(text, intent(record.name("intent")), anchor(text, spans))


FORMAT = Format("slurp", _recognises, lambda source, out: out.each(source.records(), _read_record))
