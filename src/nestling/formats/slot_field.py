"""A row's `slots`, in the shapes that NLU++ and hand-made files give it, as objects with offsets."""

import re
from collections.abc import Iterator
from typing import Any

from nestling.formats.collector import Collector
from nestling.formats.records import Record, at_line
from nestling.words import word_spans

_NAME_KEYS = ("slot", "slot_name", "name", "label", "entity", "type")
_CALENDAR_KEYS = {"year", "month", "day", "hour", "minute"}
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def slot_spans(record: Record, text: str, out: Collector) -> tuple[list[Record], bool]:
    """The slots that could be placed in the text, and whether that is all of them."""
    slots = [_placed(slot, text, out) for slot in _slots(record)]
    return [slot for slot in slots if slot is not None], None not in slots


def _slots(record: Record) -> Iterator[Record]:
    """An object for each slot, with its name under `label`."""
    found = record.get("slots")
    if isinstance(found, Record):
        for name, fillers in found.items():
            for filler in _as_list(fillers):
                fields = filler if isinstance(filler, Record) else {"text": filler}
                yield at_line(getattr(filler, "line", found.line), **fields | {"label": name})
        return
    for item in _as_list(found):
        if isinstance(item, Record) and (key := item.first_key(*_NAME_KEYS)):
            others = {other: value for other, value in item.items() if other != key}
            yield at_line(item.line, **others | {"label": item[key]})
        elif isinstance(item, list) and len(item) == 3:
            yield at_line(record.line, start=item[0], end=item[1], label=item[2])
        else:
            yield at_line(record.line, text=item)


def _as_list(found: Any) -> list[Any]:
    return found if isinstance(found, list) else [] if found in (None, "") else [found]


def _placed(slot: Record, text: str, out: Collector) -> Record | None:
    for key in ("value", "values") if slot.first_key("text", "span", "start") else ():
        if _is_dated(slot.get(key)):
            out.skip("slots' dates and times")  # "tomorrow" had that value only on the day of writing
            del slot[key]
    if isinstance(slot.get("span"), list) and len(slot["span"]) == 2:
        slot["start"], slot["end"] = slot.pop("span")
    if "label" in slot and slot.first_key("start", "start_offset") and slot.first_key("end", "end_offset"):
        return slot
    words = slot.get(slot.first_key("text", "value") or "")
    places = _places(str(words), text) if "label" in slot and type(words) in (str, int, float) else []
    shown = f"{slot['label']}: {words}" if "label" in slot else words
    if not places:
        out.warn('a slot was not found in its text, and was dropped; give its name, "start" and "end"', shown)
        return None
    if len(places) > 1:
        out.warn("a slot's words are in the text more than once; the first was taken", shown)
    start, end = places[0]
    slot.update(start=start, end=end, text=text[start:end])
    return slot


def _is_dated(value: object) -> bool:
    if isinstance(value, Record):
        return bool(_CALENDAR_KEYS & value.keys()) or any(map(_is_dated, value.values()))
    if isinstance(value, list):
        return any(map(_is_dated, value))
    return isinstance(value, str) and _DATE.match(value) is not None


def _places(words: str, text: str) -> list[tuple[int, int]]:
    """Where these are whole words of the text, in any case."""
    edges = {edge for word in word_spans(text) for edge in word}
    matches = re.finditer(re.escape(words.strip()), text, re.IGNORECASE)
    return [match.span() for match in matches if match[0] and edges.issuperset(match.span())]
