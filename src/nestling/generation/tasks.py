"""The two things that a language model is asked for: to write examples, or to label the user's messages."""

import math
import random
from collections.abc import Iterator, Sequence
from typing import Protocol

from nestling.dataset import Example, Finding, Place
from nestling.formats.findings import shorten
from nestling.formats.logs import Message
from nestling.generation.coverage import Coverage
from nestling.generation.endpoint import Prompt
from nestling.generation.prompts import Prompts
from nestling.generation.screening import TOO_LONG, Screen, Unfit, is_too_long, wording
from nestling.words import has_words

ROWS_A_REQUEST = 10
_SPARE_ROWS = 2  # asked for near the end, since some will be dropped
_PATIENCE = 3  # times the requests that would do if every row were kept
_LACKS_LISTED = 12

REPEAT = "a repeat"
NO_CALL = "no call, where one was asked for"
NOT_ASKED = "not one of the messages"
_UNANSWERED = "the answer left it out"


class Task(Protocol):
    wanted: int  # rows that this run should add
    least_requests: int
    most_requests: int
    what_is_sent: str
    may_fall_short: bool  # and still have done its work

    def prompts(self) -> Iterator[Prompt]:
        """Each in view of the rows that have been kept by then."""

    def text_for(self, written: str) -> str:
        """The text to store for a row of the last answer. Raises `Unfit`."""

    def check(self, example: Example) -> None:
        """Of a row that is sound in itself. Raises `Unfit`."""

    def keep(self, example: Example) -> None: ...

    def drop(self, written: str, reason: str) -> None: ...

    def findings(self) -> list[Finding]: ...


class Writing:
    what_is_sent = "the tools' definitions and today's date"
    may_fall_short = False

    def __init__(
        self, prompts: Prompts, screen: Screen, earlier: Sequence[Example], count: int | None, output: Place
    ) -> None:
        self._prompts, self._screen, self._output = prompts, screen, output
        self._chance = random.Random(len(earlier))  # so that a run that goes on asks for other things
        self._coverage = Coverage(prompts.tools, self._chance)
        self._seen: set[str] = set()
        self._left_without_calls = 0  # of the last request
        self._left = count or self._coverage.enough_rows
        for example in earlier:
            self.keep(example)
        self.wanted = max(0, self._left)
        self.least_requests = math.ceil(self.wanted / ROWS_A_REQUEST)
        self.most_requests = _PATIENCE * self.least_requests

    def prompts(self) -> Iterator[Prompt]:
        for _ in range(self.most_requests):
            sketches = self._coverage.sketches(min(ROWS_A_REQUEST, self._left + _SPARE_ROWS))
            self._left_without_calls = sketches.count([])
            yield self._prompts.to_write(sketches, self._chance)

    def text_for(self, written: str) -> str:
        if wording(written) in self._seen:
            raise Unfit(REPEAT)
        self._screen.check_words(written)
        return written

    def check(self, example: Example) -> None:
        """Any text passes the screen if it has no call, so a weak model would fill the file with those."""
        if not example.calls and self._left_without_calls <= 0:
            raise Unfit(NO_CALL)

    def keep(self, example: Example) -> None:
        self._left -= 1
        self._left_without_calls -= not example.calls
        self._seen.add(wording(example.tree.text))
        self._coverage.add(example.calls or ())

    def drop(self, written: str, reason: str) -> None:
        """Nobody misses a text that the model made up."""

    def findings(self) -> list[Finding]:
        if not (self._seen and (lacking := self._coverage.lacking())):
            return []
        more = f", and {len(lacking) - _LACKS_LISTED:,} more" * (len(lacking) > _LACKS_LISTED)
        message = f"no example shows {', '.join(lacking[:_LACKS_LISTED])}{more}; raise --count, or add some"
        return [Finding("warning", message, self._output)]


class Labelling:
    may_fall_short = True

    def __init__(
        self, prompts: Prompts, messages: Sequence[Message], earlier: Sequence[Example], count: int | None
    ) -> None:
        self._prompts = prompts
        self._left_out: dict[Message, str] = {}
        distinct: dict[str, Message] = {}
        for message in messages:
            if is_too_long(text := message.text) or not has_words(text):
                self._left_out[message] = TOO_LONG if has_words(text) else "no words"
            else:
                distinct.setdefault(wording(text), message)
        # What an earlier run passed over would likely fail again, so it comes last.
        done, keys = {wording(example.tree.text) for example in earlier}, list(distinct)
        start = max((index + 1 for index, key in enumerate(keys) if key in done), default=0)
        self._waiting = [(key, distinct[key]) for key in keys[start:] + keys[:start] if key not in done]
        self._asked: dict[str, Message] = {}
        self._answered: set[str] = set()
        self.wanted = min(len(self._waiting), max(0, count - len(earlier))) if count else len(self._waiting)
        self.least_requests = math.ceil(self.wanted / ROWS_A_REQUEST)
        self.most_requests = min(
            math.ceil(len(self._waiting) / ROWS_A_REQUEST), _PATIENCE * self.least_requests
        )
        sent = min(len(self._waiting), self.most_requests * ROWS_A_REQUEST)
        some = f"{'up to ' * (sent > self.wanted)}{sent:,} of the messages in {messages[0].place.file}"
        self.what_is_sent = f"the tools' definitions, today's date and {some}"

    def prompts(self) -> Iterator[Prompt]:
        for start in range(0, self.most_requests * ROWS_A_REQUEST, ROWS_A_REQUEST):
            self._asked = dict(self._waiting[start : start + ROWS_A_REQUEST])
            yield self._prompts.to_label([message.text for message in self._asked.values()])
            for message in self._asked.values():
                self._left_out.setdefault(message, _UNANSWERED)

    def text_for(self, written: str) -> str:
        if (message := self._asked.get(wording(written))) is None:
            raise Unfit(REPEAT if wording(written) in self._answered else NOT_ASKED)
        return message.text

    def check(self, example: Example) -> None:
        """Any number of the user's messages may have no call."""

    def keep(self, example: Example) -> None:
        self._close(example.tree.text)

    def drop(self, written: str, reason: str) -> None:
        if message := self._close(written):
            self._left_out[message] = reason

    def _close(self, text: str) -> Message | None:
        """A message's first row alone counts: of several guesses, one with no call would always pass."""
        if message := self._asked.pop(wording(text), None):
            self._answered.add(wording(text))
        return message

    def findings(self) -> list[Finding]:
        return [
            Finding("warning", f"a message has no row ({reason})", message.place, shorten(message.text))
            for message, reason in self._left_out.items()
        ]
