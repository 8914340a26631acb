"""The log of messages: read, scored in the background, and offered one at a time."""

import logging
import threading
from collections.abc import Collection, Sequence
from pathlib import Path

from nestling.annotation.ordering import Queue
from nestling.errors import DataError
from nestling.formats.findings import Fault
from nestling.formats.source import Source
from nestling.runtime.parser import Parser

MAX_CHARACTERS = 10_000
_FIRST_SCORED, _FIRST_SECONDS = 300, 2  # what the first message is chosen among, and waits for at most


def read_log(path: Path) -> list[str]:
    """One message a line; or JSON lines with a "text", as `serve --log-texts` and `parse` write them."""
    source = Source.open(path)
    if source.is_json_lines and source.has_keys("text"):
        texts = []
        for record in source.records():
            try:
                if isinstance(record, Fault):
                    raise record
                texts.append(record.text("text"))
            except Fault as fault:
                raise DataError(f"{path}:{fault.line}: {fault.message}") from None
    else:
        texts = [line.strip() for _, line in source.filled_lines()]
    kept = [text for text in texts if len(text) <= MAX_CHARACTERS]
    if left_out := len(texts) - len(kept):
        message = f"{path}: messages of over {MAX_CHARACTERS:,} characters are not shown ({left_out} in all)"
        logging.getLogger("nestling").warning("%s", message)
    if not kept:
        raise DataError(f"{path} holds no messages; give one a line")
    return kept


class Messages:
    def __init__(self, texts: Sequence[str]) -> None:
        self._queue = Queue(texts)
        self.skipped: set[str] = set()
        self.scored = self.too_long = 0
        self._scorer: threading.Thread | None = None
        self._stop, self._enough = threading.Event(), threading.Event()

    def __len__(self) -> int:
        return len(self._queue)

    def score_with(self, parser: Parser) -> None:
        self.close()
        self._stop.clear()
        self._enough.clear()
        self.scored = self.too_long = 0
        self._scorer = threading.Thread(target=self._score, args=(parser,), daemon=True)
        self._scorer.start()

    def first(self, labelled: Collection[str]) -> str | None:
        if self._scorer and not self._enough.wait(_FIRST_SECONDS):
            self._enough.set()
        self._queue.know(self.skipped.union(labelled))
        return self._queue.first()

    def close(self) -> None:
        if self._scorer:
            self._stop.set()
            self._scorer.join()

    def _score(self, parser: Parser) -> None:
        for is_parsed in self._queue.scoring(parser):
            self.scored += 1
            self.too_long += not is_parsed
            if self.scored == _FIRST_SCORED:
                self._enough.set()
            if self._stop.is_set():
                break
        self._enough.set()
