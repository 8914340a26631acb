"""Sample utterances with `{Slot}`, as Lex and Alexa have them: templates in which only slots vary."""

import re
from collections.abc import Iterable

from nestling.dataset import ListedValue, Place, WrittenTemplate
from nestling.formats.collector import Collector
from nestling.formats.findings import Fault
from nestling.formats.templates.lists import entry_of
from nestling.formats.templates.syntax import checked_name
from nestling.templates.grammar import BuiltIn, Definitions, Expression, Filler, Group, ListReference

SLOT = re.compile(r"\{([^{}]*)\}")


def slot_type(values: Iterable[ListedValue] = (), built_in: BuiltIn | None = None) -> Filler:
    """With `built_in`, the values are only examples. With neither, any words fill the slot."""
    entries = tuple(map(entry_of, values))
    return Filler(entries, built_in=built_in or (None if entries else "words"))


def add_utterance(out: Collector, intent: str, utterance: str, slots: Definitions) -> None:
    """Every sign but the braces is plain text. Utterances with the same `slots` share the work of linking."""
    items: list[Expression] = []
    for index, piece in enumerate(SLOT.split(utterance)):
        if index % 2 and piece.strip() not in slots.lists:
            raise Fault("an utterance names a slot that its intent does not have; add the slot", piece)
        if re.search("[{}]", piece):
            raise Fault("an utterance has a brace with no partner; write each slot as {Name}", utterance)
        items.append(ListReference(piece.strip(), checked_name(piece)) if index % 2 else piece)
    place, expression = Place(out.file, out.line), Group("sequence", tuple(items))
    out.templates.append(WrittenTemplate(checked_name(intent), expression, place, (slots,), out.language))
