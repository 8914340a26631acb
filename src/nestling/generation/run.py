"""One run of `nestling generate`: announce, ask, screen and append, until the file has its rows."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from nestling import formats
from nestling.dataset import Dataset, Example, Place
from nestling.errors import DataError, NestlingError
from nestling.generation.endpoint import KEY_VARIABLE, Endpoint
from nestling.generation.output import appending, earlier_examples
from nestling.generation.prompts import Prompts
from nestling.generation.replies import rows_in
from nestling.generation.screening import MALFORMED, Screen, Unfit, unnamed_values
from nestling.generation.tasks import Labelling, Task, Writing

_MOST_IN_VAIN = 5  # requests in a row
_HOLDS_KEY = "it holds the key"

Say = Callable[[str], object]


def read_tools(paths: Sequence[Path], language: str | None, warn: Say) -> Dataset:
    """Tools, and any value lists."""
    dataset = formats.scan(*paths, language=language)
    if errors := [finding for finding in dataset.findings if finding.severity == "error"]:
        raise DataError("\n  ".join(formats.summarise(errors)))
    if not dataset.tools:
        raise DataError(
            f"there are no tools in {', '.join(map(str, paths))}; name a file of tool definitions"
        )
    for line in formats.summarise(dataset.findings):
        warn(line)
    if dataset.examples:
        warn("examples are not read from here; to add to a file of examples, give it as --output")
    return replace(dataset, examples=(), findings=())


@dataclass
class Run:
    task: Task
    screen: Screen
    endpoint: Endpoint
    output: Path
    earlier: int  # rows
    say: Say
    warn: Say
    kept: int = 0
    unchecked: int = 0  # of the rows kept
    without_calls: int = 0  # likewise
    dropped: Counter[str] = field(default_factory=Counter)

    @classmethod
    def plan(
        cls,
        declared: Dataset,
        endpoint: Endpoint,
        output: Path,
        count: int | None,
        messages: Path | None,
        language: str | None,
        say: Say,
        warn: Say,
    ) -> "Run":
        """Nothing is sent or written yet."""
        now = datetime.now().astimezone().replace(second=0, microsecond=0)
        prompts, screen = (
            Prompts(declared.tools, now, language),
            Screen(declared, endpoint.llm, now, language),
        )
        earlier = earlier_examples(output, declared.tools)
        task: Task
        if messages is None:
            task = Writing(prompts, screen, earlier, count, Place(str(output)))
        else:
            task = Labelling(prompts, formats.read_log(messages), earlier, count)
        return cls(task, screen, endpoint, output, len(earlier), say, warn)

    def announce(self) -> None:
        task, endpoint = self.task, self.endpoint
        if self.earlier:
            self.say(f"{self.output} has {_counted(self.earlier, 'row')} already")
        if not task.wanted:
            self.say("There is nothing more to ask for")
            return
        key = f"the key in {KEY_VARIABLE}" if endpoint.has_key else "no key"
        self.say(f"This sends {task.what_is_sent} to {endpoint.llm} at {endpoint.url}, with {key}")
        most = f", and at most {task.most_requests:,} if rows are dropped"
        self.say(
            f"It takes {_counted(task.least_requests, 'request')} for {_counted(task.wanted, 'row')}"
            + most * (task.most_requests > task.least_requests)
        )

    def carry_out(self) -> None:
        try:
            if self.task.wanted:
                with appending(self.output, self.warn) as append:
                    self._ask(append)
        finally:  # also after Ctrl-C or a failure: the tokens are spent
            self._report()

    def _ask(self, append: Callable[[Example], None]) -> None:
        task, usage, in_vain = self.task, self.endpoint.usage, 0
        for prompt in task.prompts():
            before, rows = self.kept, list(rows_in(self.endpoint.ask(prompt)))
            for row in rows:
                if self.kept < task.wanted and (example := self._screened(row)):
                    append(example)
                    task.keep(example)
                    self.kept += 1
            self.say(
                f"request {usage.requests:,}: {self.kept:,}/{task.wanted:,} rows, "
                f"{self.dropped.total():,} dropped, {usage}" + "; the answer held no rows" * (not rows)
            )
            in_vain = 0 if self.kept > before else in_vain + 1
            if self.kept == task.wanted:
                return
            if in_vain == _MOST_IN_VAIN:
                raise NestlingError(f"{in_vain} requests in a row gave nothing to keep; try a larger model")
        if not (self.kept and task.may_fall_short):
            raise NestlingError(
                f"only {self.kept:,} of {_counted(task.wanted, 'row')} came of the requests that were "
                "announced; run the command again to go on, or try a larger model"
            )

    def _screened(self, row: dict[str, Any]) -> Example | None:
        written = row["text"] if isinstance(row["text"], str) else ""
        try:
            if not written:
                raise Unfit(MALFORMED)
            example, alignment = self.screen.example(self.task.text_for(written), row["calls"])
            if self.endpoint.is_key_in(
                json.dumps([written, [call.to_dict() for call in example.calls or ()]])
            ):
                raise Unfit(_HOLDS_KEY)
            self.task.check(example)
        except Unfit as reason:
            self.dropped[str(reason)] += 1
            self.task.drop(written, str(reason))
            return None
        self.unchecked += bool(unnamed_values(alignment))
        self.without_calls += not example.calls
        return example

    def _report(self) -> None:
        if (usage := self.endpoint.usage).requests:
            rows = _counted(self.kept, "model-labelled row")
            self.say(f"Added {rows} to {self.output}, in {_counted(usage.requests, 'request')}: {usage}")
        for reason, count in self.dropped.most_common():
            self.say(f"  {count:,} dropped: {reason}")
        if self.unchecked:
            self.say(f"  {self.unchecked:,} kept with an enum value that the text does not name; read a few")
        if self.without_calls:
            self.say(f"  {self.without_calls:,} kept with no call, which no check can confirm; read a few")
        for line in formats.summarise(self.task.findings()):
            self.warn(line)


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
