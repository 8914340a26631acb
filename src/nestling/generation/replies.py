"""From a language model's answer to its rows, whatever it put around them."""

import json
import re
from collections.abc import Iterator
from typing import Any

MAX_REPLY_LENGTH = 200_000  # characters
_MOST_FAULTS = 100  # each may take a pass over the whole answer
_OPENING = re.compile(r'\{\s*"')


def rows_in(reply: str) -> Iterator[dict[str, Any]]:
    """Each whole object with a text: also in prose or a code fence, and in an answer that was cut short."""
    reply = reply.rpartition("</think>")[2][:MAX_REPLY_LENGTH]  # a model's reasoning holds drafts
    decoder, position, faults = json.JSONDecoder(), 0, 0
    while (opening := _OPENING.search(reply, position)) and faults < _MOST_FAULTS:
        try:
            found, position = decoder.raw_decode(reply, opening.start())
            yield from list(_rows_below(found))
        except (ValueError, RecursionError):
            position, faults = max(position, opening.end()), faults + 1


def _rows_below(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict) and "text" in value and "calls" in value:
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _rows_below(item)
