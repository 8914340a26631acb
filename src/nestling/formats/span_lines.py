"""A JSON object for each text, with a list of spans: doccano, Prodigy, NLU++, GENIA and their like."""

from collections.abc import Iterator
from typing import Any

from nestling.dataset import UNLABELLED
from nestling.formats import prodigy
from nestling.formats.collector import Collector, slot
from nestling.formats.findings import Fault
from nestling.formats.format import Format
from nestling.formats.offsets import Mark, Marked, inside, read_marked
from nestling.formats.records import Record, at_line
from nestling.formats.slot_field import slot_spans
from nestling.formats.source import Source
from nestling.formats.tokens import Tokens, are_tags
from nestling.tree import Label, Span

_TEXT_KEYS = ("text", "data", "utterance", "sentence")
_TAG_KEYS = ("ner_tags", "tags")
# Tools use the same key for a text's classes in one kind of project, and for its spans in another.
_CLASS_KEYS = ("intent", "intents", "cats", "accept", "label", "labels")
_LABEL_KEYS = (*_CLASS_KEYS, "entities", "entity_mentions", "spans", "annotations")
_NAME_KEYS = ("labels", "label", "entity", "entity_type", "type")
_START_KEYS, _END_KEYS, _QUOTE_KEYS = ("start", "start_offset"), ("end", "end_offset"), ("text", "body")
_INNER_KEYS = ("entities", "subentities")
_BOOKKEEPING_KEYS = ("id", "answer", "token_start", "token_end")
_NOBODY_LABELLED = (
    "a row has no label, and is learnt as having none; if nobody has labelled such rows, "
    f'put leave_out = ["{UNLABELLED}"] in --config'
)


def _recognises(source: Source) -> bool:
    return any(
        record.first_key(*_TEXT_KEYS, "tokens") and record.first_key(*_LABEL_KEYS, *_TAG_KEYS, "slots")
        for record in source.sample
    )


def _read(source: Source, out: Collector) -> None:
    empty_is_meant = source.has_keys("intents")  # NLU++ leaves out the fields that a text has nothing for

    def parse(record: Record, out: Collector) -> Marked | None:
        marked = parse_record(record, out)
        was_seen = empty_is_meant or record.first_key(
            "answer", "tokens", "annotation_id", *_TAG_KEYS, "slots"
        )
        if marked and not (marked.marks or marked.root.name or was_seen):
            out.warn(_NOBODY_LABELLED, marked.text)
        return marked

    records = source.records()
    read_marked(
        prodigy.one_row_a_text(records, out) if source.has_keys("_input_hash") else records, parse, out
    )


def parse_record(record: Record, out: Collector) -> Marked | None:
    if _is_turned_down(record, out):
        return None
    tag_key, tags = _tags(record)
    root, entities = _labels(record, tag_key, out)
    used = (*_LABEL_KEYS, "slots", *prodigy.KEYS, *["answer"] * (record.get("answer") == "accept"))
    has_text = record.first_key(*_TEXT_KEYS) and "entity_mentions" not in record
    tokens = None
    if "tokens" in record and not (has_text and (entities or not tag_key)):
        tokens = Tokens(record.names("tokens"))
        out.skip_others(record, "tokens", tag_key or "", *used)
    elif "tokens" in record:
        tags = []
        out.skip(*filter(None, [tag_key]))
        out.skip_others(record, _TEXT_KEYS, *used)
    else:
        out.skip_others(record, _TEXT_KEYS, tag_key or "", *used)
    text = record.text(*_TEXT_KEYS) if tokens is None else tokens.text

    marks = [mark for entity in entities for mark in _marks(entity, text, None, out)]
    if tokens is not None:
        marks = [_over_tokens(mark, tokens) for mark in marks]
    slots, whole = ([], True) if tag_key == "slots" else slot_spans(record, text, out)
    marks += [mark for entity in slots for mark in _marks(entity, text, None, out)]
    if tags and all(map(str.isdigit, tags)):
        raise Fault(f'"{tag_key}" holds numbers; put in the tags that they stand for, such as B-NAME')
    if tags:
        tagged = (tokens or Tokens(text.split(), text)).tagged(tags, [record.line] * len(tags), out)
        marks += [Mark(span, text[span.start : span.end]) for span in tagged]
    is_nested = any(entity.get(key) for entity in entities for key in _INNER_KEYS)
    return Marked(text, root, marks, parents_first=is_nested, whole=whole)


def _over_tokens(mark: Mark, tokens: Tokens) -> Mark:
    span, quote = mark
    _, start, end, *_ = tokens.span(str(span.label.name), span.start, span.end - 1)
    # A quote that is spelt as the tokens are shows up an end that was meant to be inclusive.
    return Mark(
        span._replace(start=start, end=end),
        quote if quote and quote in tokens.text else tokens.text[start:end],
    )


def _tags(record: Record) -> tuple[str | None, list[str]]:
    """The field with a tag for each token, often under a name that other files give to something else."""
    for key in (*_TAG_KEYS, "labels", "label", "slots"):
        found = record.get(key)
        found = found.split() if isinstance(found, str) and key not in _CLASS_KEYS else found
        if not isinstance(found, list) or not found or isinstance(found[0], Record | list):
            continue
        tags = list(map(str, found))
        if "tokens" in record:
            are_numbers = all(map(str.isdigit, tags)) and 1 < len(tags) == len(record.sequence("tokens"))
            is_named_so = key == "ner_tags" or (key == "tags" and not record.first_key(*_TEXT_KEYS))
            if are_tags(tags) or are_numbers or is_named_so:
                return key, tags
        elif are_tags(tags):
            is_one_a_word = len(tags) == len(record.text(*_TEXT_KEYS).split())
            if is_one_a_word or (key in _CLASS_KEYS and len(tags) > 1 and "O" in tags):
                return key, tags
    return None, []


def _is_turned_down(record: Record, out: Collector) -> bool:
    if record.get("answer") not in prodigy.TURNED_DOWN:
        return False
    out.warn(
        "an example or span was rejected or ignored in the tool, and was left out", record.get("text", "")
    )
    return True


def _labels(record: Record, tag_key: str | None, out: Collector) -> tuple[Label, list[Record]]:
    """The label of the whole text, and the spans."""
    classes: dict[str, list[str]] = {}
    entities = []
    for key in _LABEL_KEYS:
        for item in () if key == tag_key else _items(record, key):
            if isinstance(item, Record):
                entities.append(item)
            elif isinstance(item, list) and len(item) == 3:
                entities.append(at_line(record.line, start=item[0], end=item[1], label=item[2]))
            elif type(item) in (str, int) and key in _CLASS_KEYS:
                classes.setdefault(key, []).append(str(item))
            else:
                raise Fault(f'"{key}" holds something that is not a span; write [start, end, "label"]', item)
    return out.one_intent(classes.values()), entities


def _items(record: Record, key: str) -> list[Any]:
    found = record.get(key)
    if key == "label" and type(found) is int and isinstance(record.get("label_text"), str):
        return [record.pop("label_text")]  # Hugging Face's datasets often have the name beside the number
    if key == "cats" and isinstance(found, Record):
        if not all(isinstance(score, int | float | None) for score in found.values()):
            raise Fault('each score in "cats" must be a number, with no quotes', found)
        return [name for name, score in found.items() if score and score >= 0.5]
    if isinstance(found, Record) and found.keys() == {"choices"}:  # Label Studio's JSON-MIN
        return found.names("choices")
    return found if isinstance(found, list) else [] if found in (None, "") else [found]


def _marks(entity: Record, text: str, parent: Span | None, out: Collector) -> Iterator[Mark]:
    """A mark for each label of an entity, and then those of the entities inside it."""
    if _is_turned_down(entity, out):
        return
    keys = (_NAME_KEYS, _START_KEYS, _END_KEYS, _QUOTE_KEYS, _INNER_KEYS)
    out.skip_others(entity, *keys, "role", "group", "value", *_BOOKKEEPING_KEYS)
    start, end = entity.integer(*_START_KEYS), entity.integer(*_END_KEYS)
    role, group = entity.optional_name("role"), entity.optional_name("group")
    quote = entity.optional_name(*_QUOTE_KEYS)
    if parent is not None:
        start, end = inside(parent, start, end, quote, text, entity.line)
    for name in entity.names("labels") or [entity.name(*_NAME_KEYS[1:])]:
        span = Span(slot(name, role, group), start, end, value=entity.get("value"))
        yield Mark(span, quote)
    for inner in entity.records(*_INNER_KEYS):
        yield from _marks(inner, text, span, out)


FORMAT = Format("spans", _recognises, _read)
