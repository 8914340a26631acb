"""Which message to label next: active learning by least confidence, without near-repeats."""

import heapq
import random
import threading
from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from nestling.decoding.gazetteer import folded
from nestling.errors import TextTooLongError, or_refusal
from nestling.runtime.parser import Parser
from nestling.tree import Tree
from nestling.words import words_of

_ONE_WORD_IS_LITTLE = range(8, 41)  # lengths at which two texts that differ in one word are near-repeats
_UNSCORED = 2.0  # after every confidence

Gist = tuple[str, ...]


def priority(tree: Tree) -> float:
    """From 0 to 1; the lowest is labelled first."""
    return tree.confidence or 0.0


def gist(text: str) -> Gist:
    """The same for texts that differ only in case, spacing, punctuation and digits.

    >>> gist("Wake me at 7!") == gist("wake me at 11")
    True
    """
    words = [folded(word.casefold()) for word in words_of(text)]
    return tuple(["0" if word.isdecimal() else word for word in words if word[0].isalnum()] or words)


def _signatures(words: Gist) -> list[Gist]:
    """Near-repeats share one."""
    if len(words) not in _ONE_WORD_IS_LITTLE:
        return [words]
    return [words, *[words[:gap] + words[gap + 1 :] for gap in range(len(words))]]


class Queue:
    """The messages that are still worth labelling. One thread may score them while others ask."""

    def __init__(self, messages: Iterable[str], labelled: Collection[str] = ()) -> None:
        distinct: dict[Gist, str] = {}
        for message in messages:
            distinct.setdefault(gist(message), message)
        distinct.pop((), None)
        self._gists, self._messages = list(distinct), list(distinct.values())
        self._known: set[str] = set()
        self._signatures: Counter[Gist] = Counter()
        self._priorities: list[float | None] = [_UNSCORED] * len(distinct)  # None: too long for the model
        self._waiting: list[tuple[float, int]] = []  # a heap, in which an outdated priority may linger
        self._lock = threading.Lock()
        self._refill()
        self.know(labelled)

    def __len__(self) -> int:
        """Of distinct messages, labelled or not."""
        return len(self._messages)

    def know(self, texts: Collection[str]) -> None:
        """All the texts that need no label now. Only those that changed since the last call take time."""
        with self._lock:
            known, before = set(texts), self._known
            self._signatures.update(own for text in known - before for own in _signatures(gist(text)))
            self._signatures.subtract(own for text in before - known for own in _signatures(gist(text)))
            self._known = known
            if before - known:
                self._refill()

    def scoring(self, parser: Parser, seed: int = 0) -> Iterator[bool]:
        """Scores one message a step, and tells whether it could be parsed.

        They are taken at random, so that the first few stand for the whole log.
        """
        with self._lock:
            self._priorities = [_UNSCORED] * len(self)
            self._refill()
        for index in random.Random(seed).sample(range(len(self)), len(self)):
            tree = or_refusal(parser.parse, self._messages[index])
            own = None if isinstance(tree, TextTooLongError) else priority(tree)
            with self._lock:
                self._priorities[index] = own
                if own is not None:
                    heapq.heappush(self._waiting, (own, index))
            yield own is not None

    def first(self) -> str | None:
        """It stays first until it is known. Messages with no score yet come last, in the log's order."""
        with self._lock:
            while self._waiting:
                own, index = self._waiting[0]
                is_known = any(self._signatures[each] for each in _signatures(self._gists[index]))
                if own == self._priorities[index] and not is_known:
                    return self._messages[index]
                heapq.heappop(self._waiting)
            return None

    def _refill(self) -> None:
        self._waiting = sorted((own, index) for index, own in enumerate(self._priorities) if own is not None)


def in_order(parser: Parser, messages: Iterable[str], labelled: Collection[str] = ()) -> Iterator[str]:
    """As the page would show them, were each accepted and the model not retrained."""
    queue, known = Queue(messages, labelled), set(labelled)
    for _ in queue.scoring(parser):
        pass
    while (message := queue.first()) is not None:
        yield message
        known.add(message)
        queue.know(known)
