"""Keeping the loop within a time limit, by moving through its schedule at least as fast as the clock."""

import math
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic, thread_time

from nestling.decoding.pipeline import Pipeline
from nestling.errors import OptionError
from nestling.training.calibration.assessment import TEXTS_FOR_SHARPNESS
from nestling.training.calibration.out_of_scope import MOST_TEXTS_FOR_SCOPE
from nestling.training.data.splits import Split
from nestling.training.loop.budget import Budget, Gather
from nestling.training.networks.base import Network
from nestling.training.networks.inference import embed_texts

# On one core, MiniLM's 23 million weights take 7 seconds to export and quantise.
_EXPORT_SECONDS, _EXPORT_SECONDS_FOR_EACH_WEIGHT = 2, 0.3e-6
_TIMED_TEXTS = 24
_DEV_PASSES = 4  # after the last update: a check, and then in torch, in 8 bits and perhaps in float
_MARGIN = 1.2
_MOST_CONTENTION = 4


class Pacer:
    """Raises if the budget cannot pay even for the export. The network must still be on the CPU."""

    def __init__(
        self, budget: Budget, network: Network, pipeline: Pipeline, split: Split, gather: Gather
    ) -> None:
        self._budget, self._gather = budget, gather
        self._started, self._cpu_started = monotonic(), thread_time()
        sample = split.training[:: math.ceil(len(split.training) / _TIMED_TEXTS)]
        deque(embed_texts(network.eval(), pipeline, [example.tree.text for example in sample]), maxlen=0)
        a_text, texts = (monotonic() - self._started) / len(sample), len(split.training)
        weights = sum(weight.numel() for weight in network.parameters())
        self._export = _EXPORT_SECONDS + _EXPORT_SECONDS_FOR_EACH_WEIGHT * weights
        self._calibration = a_text * (min(texts, MOST_TEXTS_FOR_SCOPE) + min(texts, 2 * TEXTS_FOR_SHARPNESS))
        self._dev_pass = self._least_dev_pass = a_text * len(split.dev)
        if (lacking := -min(gather(self._seconds_for_updates()))) >= 0:
            raise OptionError(
                "--minutes leaves no time to train, between loading and the export; "
                f"those alone need about {math.ceil(lacking / budget.share_of_whole):,} seconds more"
            )

    def _seconds_for_updates(self) -> float:
        # The export is mostly one thread's work, and other programs slow it as they have slowed this one.
        contention = (monotonic() - self._started) / max(thread_time() - self._cpu_started, 1e-3)
        export = self._export * min(max(1, contention), _MOST_CONTENTION)
        closing = export + self._calibration + _DEV_PASSES * self._dev_pass
        return self._budget.seconds_left() - _MARGIN * closing

    @contextmanager
    def timing_dev_pass(self) -> Iterator[None]:
        started = monotonic()
        yield
        self._dev_pass = max(self._least_dev_pass, monotonic() - started)

    def positions(self, first: int, last: int, planned: int) -> Iterator[int]:
        """After each update of a stage, how far the schedule must have come. Later stages end at `planned`.

        The clock starts after the first update, which is far slower than the rest.
        """
        started = monotonic()
        while True:
            passed, left = monotonic() - started, self._seconds_for_updates()
            used = max(self._gather(passed / (passed + left) if left > 0 else 1))
            yield min(last, first + math.floor(used * (planned - first)))
