"""The one training loop, for every family."""

import math
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import torch

from nestling.decoding.steps import SUBWORD_IDS, Arrays
from nestling.errors import SettingsError
from nestling.scoring import Scores
from nestling.settings import Settings
from nestling.training.loop.averaging import WeightAverage
from nestling.training.loop.distributed import ProcessGroup
from nestling.training.loop.optimisers import make_optimisers
from nestling.training.loop.plan import Plan
from nestling.training.loop.precision import mixed_precision
from nestling.training.networks.base import Network, Tensors
from nestling.training.networks.padding import padded

_SUBWORDS_AT_ONCE = 8192
_OPTIMISERS = ("optimiser", "muon")  # their names in a checkpoint


@dataclass
class TrainerState:
    """How far training has come, and its best result on the dev data."""

    update: int = 0
    best_update: int = 0
    most_right: int = 0  # dev examples, at any check
    best_weights: Tensors = field(default_factory=dict)
    checks_below_best: int = 0
    last_stage_from: int | None = None  # the update at which the held-out examples joined
    skipped: int = 0  # updates of this stage's schedule, to keep within a time limit

    @property
    def position(self) -> int:
        """In the schedule."""
        return self.update + self.skipped


class Trainer:
    def __init__(self, network: Network, settings: Settings, plan: Plan, processes: ProcessGroup) -> None:
        self._network, self._settings, self._plan = network, settings, plan
        self.progress = TrainerState()
        self._processes, self._accelerator = processes, processes.accelerator
        network.to(processes.device)
        self._trained = {name: weight for name, weight in network.named_parameters() if weight.requires_grad}
        self._precision = mixed_precision(processes.device, settings.training.bf16)
        self._loss_of, *self._optimisers = self._accelerator.prepare(
            network, *make_optimisers(network, settings.training, plan, self._precision)
        )
        # On a CPU, a new gradient for the whole vocabulary would cost a third of each update's time.
        self._table = network.encoder.embedding
        self._table.sparse = (
            self._table.weight.requires_grad and processes.count == 1 and self._table.weight.is_cpu
        )
        self._table_gradient = torch.zeros_like(self._table.weight) if self._table.sparse else None
        self._average = WeightAverage(self._trained) if plan.averages_weights else None

    @property
    def _stage(self) -> tuple[int, Plan]:
        """The update at which the present stage began, and its plan."""
        start = self.progress.last_stage_from
        return (0, self._plan) if start is None else (start, self._plan.last_stage(start))

    @property
    def planned(self) -> int:
        start = self.progress.last_stage_from or self._plan.updates
        return start + self._plan.last_stage(start).updates

    @property
    def end_of_stage(self) -> int:
        start, plan = self._stage
        return start + plan.updates

    @property
    def finished(self) -> bool:
        progress = self.progress
        return progress.position >= self.end_of_stage or progress.checks_below_best >= self._plan.patience

    def begin_last_stage(self) -> None:
        self.progress = TrainerState(self.progress.update, last_stage_from=self.progress.update)

    def updates(
        self,
        batches: Iterator[list[Arrays]],
        check: Callable[[], Scores] | None,
        least_positions: Iterator[int] | None = None,
    ) -> Iterator[tuple[float, Scores | None]]:
        """Train to the end, yielding each update's loss and any dev scores. State is whole at each yield."""
        batches = islice(batches, self.progress.update - self._stage[0], None)
        skipped_before = self.progress.skipped
        while not self.finished:
            position = self.progress.position
            loss, scores = self._update(next(batches)), None
            if least_positions is not None:  # the schedule waits while the updates catch up with it again
                behind = max(position, next(least_positions)) - self.progress.update
                self.progress.skipped = max(skipped_before, behind)
            if self._average:
                self._average.follow(self.progress.update, self.finished)
            if check is None:
                self.progress.best_update = self.progress.update
            elif self.progress.update % self._plan.check_every == 0 or self.finished:
                with self._precision:
                    scores = check()
                self._compare(scores)
            yield loss, scores

    def _update(self, instances: list[Arrays]) -> float:
        update, training, processes = self.progress.update, self._settings.training, self._processes
        # Seeding each update makes a resumed run equal to an unbroken one. The CPU generator reads 32 bits.
        torch.manual_seed(
            (self._settings.seed * 2_654_435_761 + update * processes.count + processes.rank) % 2**32
        )
        start, plan = self._stage
        factor = plan.learning_rate_factor(training.schedule, self.progress.position - start)
        self._network.train()
        if self._table_gradient is not None:
            self._table.weight.grad = self._table_gradient.zero_()
        loss = self._accumulate_gradients(instances)
        if not math.isfinite(loss):
            raise SettingsError(
                f"training diverged at update {update}; "
                "lower training.learning_rate and training.head_learning_rate"
            )
        if training.max_grad_norm:
            self._accelerator.clip_grad_norm_(self._trained.values(), training.max_grad_norm)
        for optimiser in self._optimisers:
            for group in optimiser.param_groups:
                group["lr"] = group["peak"] * factor
            optimiser.step()
            optimiser.zero_grad()
        self.progress.update += 1
        return loss

    def _accumulate_gradients(self, instances: list[Arrays]) -> float:
        """A large batch is read in parts, so that memory does not limit its size. Returns the mean loss."""
        processes, losses = self._processes, []
        longest = max(len(instance[SUBWORD_IDS]) for instance in instances)
        size = max(1, _SUBWORDS_AT_ONCE // longest) * processes.count
        for start in range(0, len(instances), size):
            own = processes.shard(instances[start : start + size])
            with self._precision:  # a process that gets no instance must still take part
                loss = self._loss_of(padded(own or instances[:1], processes.device))
            losses.append(loss * (len(own) * processes.count / len(instances)))
            self._accelerator.backward(losses[-1])
        return float(torch.stack(losses).detach().sum())

    def _compare(self, scores: Scores) -> None:
        progress, right = self.progress, (scores.flat + scores.nested).right
        progress.most_right = max(progress.most_right, right)
        # A few rows are noise, and the longer-trained network is the better bet, above all at a rate of 0.
        leeway = 0.75 if self._settings.training.schedule == "linear" else 0.25
        if right >= progress.most_right - max(1, leeway * scores.count**0.5):
            progress.best_update, progress.checks_below_best = progress.update, 0
            progress.best_weights = {
                name: weight.detach().cpu().clone() for name, weight in self._trained.items()
            }
        else:
            progress.checks_below_best += 1

    def keep_best(self) -> None:
        self._network.load_state_dict(self.progress.best_weights, strict=False)
        if self._average and self.progress.best_update < self.progress.update:  # it holds what was rejected
            self._average.restore(self.progress.best_weights)

    def keep_average(self) -> None:
        if self._average:
            self._network.load_state_dict(self._average.means, strict=False)

    def state(self) -> dict[str, Any]:
        weights = {name: weight.detach() for name, weight in self._trained.items()}
        return {
            "weights": weights,
            **{name: own.state_dict() for name, own in zip(_OPTIMISERS, self._optimisers, strict=False)},
            "standing": vars(self.progress),
            "average": self._average and self._average.means,
        }

    def restore(self, state: dict[str, Any]) -> None:
        self._network.load_state_dict(state["weights"], strict=False)
        for name, optimiser in zip(_OPTIMISERS, self._optimisers, strict=False):
            optimiser.load_state_dict(state[name])
        self.progress = TrainerState(**state["standing"])
        if self._average:  # an older checkpoint has none, so the average begins here
            self._average.restore(state.get("average") or state["weights"])


@contextmanager
def deferred_interrupt() -> Iterator[threading.Event]:
    """Note Ctrl-C or a polite kill, so that the update under way can be saved. A second stops at once."""
    interrupted = threading.Event()

    def note(*_: object) -> None:
        if interrupted.is_set():
            raise KeyboardInterrupt
        interrupted.set()

    on_main_thread = threading.current_thread() is threading.main_thread()
    handlers = {
        number: signal.signal(number, note) for number in (signal.SIGINT, signal.SIGTERM) if on_main_thread
    }
    try:
        yield interrupted
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
