"""The messages of a log that the page can show."""

import logging
from pathlib import Path

from nestling.errors import DataError
from nestling.formats import read_log

MAX_CHARACTERS = 10_000


def messages_to_show(path: Path) -> list[str]:
    log = read_log(path)
    kept = [text for _, text in log if len(text) <= MAX_CHARACTERS]
    if not kept:
        raise DataError(f"{path} holds no messages of up to {MAX_CHARACTERS:,} characters; give one a line")
    if left_out := len(log) - len(kept):
        message = f"{path}: messages of over {MAX_CHARACTERS:,} characters are not shown ({left_out} in all)"
        logging.getLogger("nestling").warning("%s", message)
    return kept
