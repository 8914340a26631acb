"""The first few updates of a row, which show that it trains and what all of it would cost."""

import time
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

import torch

import nestling
from benchmarks.accuracy import Bench
from benchmarks.record import Result
from benchmarks.rows import ROWS
from nestling.dataset import without_labels
from nestling.decoding.gazetteer import Gazetteer
from nestling.scoring import Scores
from nestling.settings import choose_settings, with_encoder
from nestling.training.job import Job
from nestling.training.progress import Reporter
from nestling.training.run import train_model

_UNTIMED, _TIMED = 2, 4  # updates; the first ones set the optimiser up, and write a checkpoint


class _Enough(Exception):
    pass


class _Clock(Reporter):
    def starting(self, family: str, labels: int, record: dict[str, Any]) -> None:
        self.planned = record["plan"]["updates"] + record["plan"]["last_updates"]
        self.times: list[float] = []
        self.losses: list[float] = []

    def updated(self, done: int, skipped: int, loss: float, dev: Scores | None) -> None:
        self.times.append(time.monotonic())
        self.losses.append(loss)
        if done == _UNTIMED + _TIMED:
            raise _Enough


def trial(bench: Bench, name: str) -> Result:
    row = ROWS[name]
    is_at_hand = row.stand_in is None or (bench.data / row.data.test).exists()
    data = row.data if is_at_hand else row.stand_in
    settings = with_encoder(choose_settings(row.preset, row.config, {}), of_trees=True)
    examples, dev = (
        without_labels(nestling.read(*(bench.data / path for path in paths)), settings.leave_out)
        for paths in (data.train, data.dev)
    )
    clock = _Clock(quiet=True)
    with TemporaryDirectory() as folder, suppress(_Enough):
        train_model(Job(examples, dev, Gazetteer(), settings, Path(folder, "model")), clock)
    seconds = fmean(later - earlier for earlier, later in pairwise(clock.times[_UNTIMED - 1 :]))
    return {
        "planned_updates": clock.planned,
        "seconds_an_update": seconds,
        "estimated_hours": clock.planned * seconds / 3600,
        "threads": torch.get_num_threads(),
        "losses": clock.losses,
        "on_stand_in": not is_at_hand,
    }
