"""How long and how fast to train: the settings, with every open one chosen from the data and the encoder."""

import math
from dataclasses import dataclass, replace

from nestling.settings import TrainingSettings
from nestling.training.holdout import Split
from nestling.training.networks.base import Network
from nestling.training.swapping import USUAL_SHARE

_DECAY_POWERS = {"constant": 0, "inverse_sqrt": 0.5, "inverse": 1}
_FEW_EXAMPLES = 5000  # with more, a tenth is not missed
_LAST_STAGE = 0.45


@dataclass(frozen=True)
class Plan:
    updates: int
    batch_size: int
    rate: float
    head_rate: float
    warmup: int
    swap: float
    hide: float
    spoken: float
    check_every: int  # updates between dev checks
    patience: int
    last_updates: int  # which follow, on the held-out examples too

    def last_stage(self, updates_run: int) -> "Plan":
        """It is shorter after an early stop."""
        updates = math.ceil(self.last_updates * updates_run / self.updates)
        return replace(self, updates=updates, warmup=updates // 10)

    def share_of_rate(self, schedule: str, update: int) -> float:
        if update < self.warmup:
            return (update + 1) / self.warmup
        if schedule == "linear":
            return (self.updates - update) / (self.updates - self.warmup)
        return float((max(1, self.warmup) / (update + 1)) ** _DECAY_POWERS[schedule])


def make_plan(
    given: TrainingSettings, network: Network, examples: int, lessons: int, split: Split, has_intents: bool
) -> Plan:
    encoder, dev = network.encoder, len(split.dev)
    batch_size = given.batch_size or (8 if lessons < 150 else 16 if lessons < 2000 else 32)
    epoch = math.ceil(lessons / batch_size)
    # 60 epochs for 150 examples, 25 for 500, and 3 for 30,000.
    usual = min(100, max(560 / math.sqrt(examples), 9000 / examples))
    epochs = given.epochs or round(max(2, usual * network.passes) * encoder.passes)
    least = 0 if given.epochs else 3 * (given.warmup or 0)  # a paper's warm-up can outlast a small dataset
    updates = given.updates or max(least, epochs * epoch)
    last_updates = 0
    if split.is_held_out and examples < _FEW_EXAMPLES and given.learn_held_out:
        last_updates = round(updates * _LAST_STAGE)
        updates -= last_updates if given.updates or given.epochs else last_updates // 2
    # A check waits until training has read four times as many examples as the dev set holds.
    check_every = epoch * math.ceil(4 * dev / examples)
    check_every = min(max(check_every, 25), max(epoch, updates // 4))
    noise = 1 if examples < 10_000 else 0.25
    return Plan(
        updates=updates,
        batch_size=batch_size,
        rate=encoder.rate if given.rate is None else given.rate,
        head_rate=encoder.head_rate * network.head_rate_share if given.head_rate is None else given.head_rate,
        warmup=min(500, updates // 10) if given.warmup is None else given.warmup,
        swap=USUAL_SHARE * noise if given.swap is None else given.swap,
        hide=0.12 * noise if given.hide is None else given.hide,
        spoken=0.5 * has_intents if given.spoken is None else given.spoken,
        check_every=check_every,
        patience=given.patience or max(3, updates // check_every // 2),
        last_updates=last_updates,
    )
