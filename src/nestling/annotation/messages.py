"""The messages to label: scored in the background, and offered one at a time."""

import threading
from collections.abc import Collection, Sequence

from nestling.annotation.ordering import Queue
from nestling.runtime.parser import Parser

_FIRST_SCORED, _FIRST_SECONDS = 300, 2  # what the first message is chosen among, and waits for at most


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
