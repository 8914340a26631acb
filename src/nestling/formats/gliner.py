"""GLiNER's training data: tokens, and entities as their first token, last token and label."""

from nestling.formats.collector import Collector
from nestling.formats.findings import Fault
from nestling.formats.format import Format
from nestling.formats.records import Record, at_line
from nestling.formats.source import Source
from nestling.formats.tokens import Tokens
from nestling.tree import NO_INTENT


def _recognises(source: Source) -> bool:
    return source.has_keys("tokenized_text", "ner")


def _read_record(record: Record, out: Collector) -> None:
    if record.get("tokenized_text") is None:
        raise Fault('"tokenized_text" is missing; add it, as a list of tokens')
    words, raw = record.names("tokenized_text"), record.get("text")
    has_text = isinstance(raw, str) and "".join(raw.split()) == "".join(words)
    out.skip_others(record, "id", "tokenized_text", "ner", *["text"] * has_text)
    tokens, spans = Tokens(words, raw if has_text else None), []
    for entity in record.sequence("ner"):
        if isinstance(entity, list) and len(entity) == 3:
            entity = at_line(record.line, start=entity[0], end=entity[1], label=entity[2])
        if not isinstance(entity, Record):
            raise Fault('"ner" holds something that is not a span; write [first, last, "label"]', entity)
        out.skip_others(entity, "start", "end", "label")
        names = entity.names("label") if isinstance(entity.get("label"), list) else [entity.name("label")]
        spans += [tokens.span(name, entity.integer("start"), entity.integer("end")) for name in names]
    out.add(tokens.text, NO_INTENT, sorted(spans, key=lambda span: str(span.label)))


FORMAT = Format("gliner", _recognises, lambda source, out: out.each(source.records(), _read_record))
