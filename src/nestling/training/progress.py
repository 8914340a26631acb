"""What training says while it runs, on standard error."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from statistics import fmean
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from nestling.drawing import plain
from nestling.scoring import Scores
from nestling.settings import Settings
from nestling.training.calibration.assessment import ENOUGH_DEV_EXAMPLES

_SECONDS_BETWEEN_LINES = 60
_WORTH_SAYING = 0.05  # the share of the examples that a dev score leaves out
_updates = logging.getLogger("nestling.updates")  # which `annotate` follows, for its own bar


class Reporter:
    """A bar on a terminal; in a log, a line for each dev check, and one a minute between them."""

    def __init__(self, quiet: bool, closing: bool = True) -> None:
        self._closing = closing  # false where the model is not kept
        self._console = Console(
            stderr=True, quiet=quiet, markup=False, emoji=False, highlight=False, soft_wrap=True
        )
        self._losses: list[float] = []
        self._last_said = time.monotonic()
        columns = (
            TextColumn("{task.description}"),
            BarColumn(),
            TaskProgressColumn(),
            TimeRemainingColumn(),
            TextColumn("left"),
        )
        hidden = not self._console.is_terminal
        self._bar = Progress(
            *columns, console=self._console, transient=True, disable=hidden, refresh_per_second=2
        )
        self._task = self._bar.add_task("")

    def say(self, message: str) -> None:
        self._console.print(plain(message))
        self._last_said = time.monotonic()

    def starting(self, family: str, labels: int, record: dict[str, Any]) -> None:
        by_teacher = f", and {record['taught_examples']:,} by a teacher," if record["taught_examples"] else ""
        if count := record["templates"]:
            self.say(f"Sentences are drawn afresh in each epoch, from {count:,} template{'s' * (count > 1)}")
        updates = record["plan"]["updates"] + record["plan"]["last_updates"]
        processes = f" in {record['processes']} processes" if record["processes"] > 1 else ""
        self.say(
            f"Training {family}{processes} on {record['examples']:,} examples{by_teacher} "
            f"with {labels} labels, "
            f"for up to {updates:,} updates. "
            f"Dev data: {record['dev_examples']:,} examples, {record['dev_source']}"
        )

    @contextmanager
    def bar(self, work: str, done: int, total: int) -> Iterator[None]:
        self._started, self._first, self._total = time.monotonic(), done, total
        self._bar.reset(self._task, total=total, completed=done, description=work)
        with self._bar:
            yield

    def advance(self) -> None:
        self._bar.advance(self._task)

    def updated(self, done: int, skipped: int, loss: float, dev: Scores | None) -> None:
        """`done` counts the updates that a time limit has `skipped` too."""
        self._bar.update(self._task, completed=done)
        _updates.debug("update %d of %d", done, self._total, extra={"share": done / self._total})
        self._losses.append(loss)
        now = time.monotonic()
        if dev is not None or (self._bar.disable and now - self._last_said >= _SECONDS_BETWEEN_LINES):
            left = timedelta(
                seconds=round((now - self._started) / max(1, done - self._first) * (self._total - done))
            )
            scores = (
                "" if dev is None else f"dev exact match {dev.exact_match:.1%}, F1 {dev.brackets.f1:.1%}, "
            )
            count = f"{done - skipped}/{self._total - skipped}"
            self.say(f"update {count}: loss {fmean(self._losses):.3f}, {scores}{left} left")
            self._losses.clear()

    def stopped(self, done: int) -> None:
        self.say(f"Stopped after update {done:,}" + ". To go on, add --resume" * self._closing)

    def saved(self, output: Path, record: dict[str, Any], settings: Settings, has_intents: bool) -> None:
        if not self._closing:
            return
        if settings.quantise and record["weights"] != "int8":
            self.say("8-bit weights lost accuracy on the dev data, so the model keeps float weights")
        if record.get("keeps_calibration"):
            self.say("Confidence is calibrated as in the earlier model; --dev would set it anew")
        elif record.get("dev_is_drawn"):
            self.say(
                "Drawn sentences are no fair dev data: real speech will score lower, and confidence and "
                "out-of-scope answers are rough. --dev with real sentences would set them"
            )
        elif record["dev_examples"] < ENOUGH_DEV_EXAMPLES:
            self.say(
                f"Confidence and out-of-scope answers are rough: {ENOUGH_DEV_EXAMPLES} dev examples would "
                f"set them well, and there are {record['dev_examples']}"
            )
        if not record["judges_scope"] and has_intents:
            self.say("Scope is not judged: that needs five dev examples that are in scope and not trained on")
        if record["dev_leaves_out"] >= _WORTH_SAYING:
            self.say(
                f"The dev score may be too high: {record['dev_leaves_out']:.0%} of the examples have a label "
                "too rare to hold out, and it says nothing of those. --dev or `check --folds 5` covers them"
            )
        before = record["dev_exact_match_before_export"]
        export = "" if before is None else f" ({before:.1%} before export)"
        self.say(
            f"Saved {output}. Dev exact match {record['dev_exact_match']:.1%}{export}, bracket F1 "
            f"{record['dev_bracket_f1']:.1%}, on {record['dev_examples']:,} examples {record['dev_source']}"
        )
