"""Running the loop to its end: on the training data, and then on what was held out too."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

from nestling.decoding.pipeline import Pipeline
from nestling.decoding.steps import Arrays
from nestling.scoring import Scores, score
from nestling.training.calibration.assessment import Assessment, assess, measure_sharpness
from nestling.training.data.splits import Split
from nestling.training.loop.checkpoint import Checkpoint
from nestling.training.loop.distributed import ProcessGroup
from nestling.training.loop.pacing import Pacer
from nestling.training.loop.plan import Plan
from nestling.training.loop.trainer import Trainer, deferred_interrupt
from nestling.training.networks.base import Network
from nestling.training.networks.inference import embed_texts, parses_of, predictions_of
from nestling.training.progress import Reporter

Batches = Iterator[list[Arrays]]


@dataclass(frozen=True)
class Stages:
    network: Network
    pipeline: Pipeline
    split: Split
    checkpoint: Checkpoint
    processes: ProcessGroup
    reporter: Reporter
    pacer: Pacer | None  # where the time is limited

    def run(
        self, plan: Plan, batches: Batches, with_held_out: Batches, state: dict[str, Any] | None
    ) -> tuple[dict[str, int], Assessment | None]:
        """Returns the counts of updates and, if the dev data was learnt in the end, what it showed before."""
        trainer, assessment = Trainer(self.network, self.pipeline.settings, plan, self.processes), None
        if state is not None:
            trainer.restore(state)
            assessment = state["assessment"] and Assessment(**state["assessment"])
            self.reporter.say(f"Resuming after update {trainer.progress.update:,}")
        if assessment is None:
            self._run(trainer, batches, self._check, None)
            if trainer.progress.position < plan.updates:
                self.reporter.say("Stopped early, with no gain on dev data")
            elif trainer.progress.skipped:
                share = trainer.progress.update / plan.updates
                self.reporter.say(f"To fit --minutes, the schedule was run in {share:.0%} of its updates")
            trainer.keep_best()
        if plan.last_updates:
            if assessment is None:
                assessment = self._assess()
                trainer.begin_last_stage()
                self.reporter.say(f"Training on the {len(self.split.dev):,} held-out examples too")
            self._run(trainer, with_held_out, None, assessment)
            trainer.keep_average()
        progress = trainer.progress
        self.reporter.say(f"Exporting the network of update {progress.best_update:,}")
        return {"updates_run": progress.update, "best_update": progress.best_update}, assessment

    def _check(self) -> Scores:
        dev = self.processes.shard(self.split.dev)
        with self.pacer.timing_dev_pass() if self.pacer else nullcontext():
            parses = parses_of(self.network, self.pipeline, [example.tree.text for example in dev])
            own = score(dev, predictions_of(self.pipeline, dev, parses))
        return sum(self.processes.gather(own), Scores())

    def _assess(self) -> Assessment:
        parses = parses_of(self.network, self.pipeline, [example.tree.text for example in self.split.dev])
        embed, sharpness = (
            partial(embed_texts, self.network, self.pipeline),
            measure_sharpness(self.network, self.pipeline, self.split),
        )
        return assess(self.pipeline, embed, self.split, parses, sharpness)[0]

    def _run(
        self, trainer: Trainer, batches: Batches, check: Callable[[], Scores] | None, kept: Assessment | None
    ) -> None:
        progress, reporter = trainer.progress, self.reporter
        first, planned = progress.position, trainer.planned
        positions = self.pacer.positions(first, trainer.end_of_stage, planned) if self.pacer else None
        with deferred_interrupt() as interrupted, reporter.bar("Training", first, planned):
            for loss, scores in trainer.updates(batches, check, positions):
                reporter.updated(progress.position, progress.skipped, loss, scores)
                stops = any(self.processes.gather(interrupted.is_set()))
                if stops and self.checkpoint.is_spared:
                    reporter.say("Stopped. The earlier training's checkpoint is kept")
                    raise KeyboardInterrupt
                if self.processes.is_main and (self.checkpoint.is_due() or trainer.finished or stops):
                    self.checkpoint.save({**trainer.state(), "assessment": kept and asdict(kept)})
                if stops:
                    reporter.stopped(progress.update)
                    raise KeyboardInterrupt
