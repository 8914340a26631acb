"""How long and how fast to train: the settings, with every open one chosen from the data and the encoder."""

import logging
import math
from dataclasses import asdict, dataclass, replace
from typing import Any, TypeVar

import numpy as np

from nestling.decoding.pipeline import Pipeline
from nestling.settings import LSTM, released_keys
from nestling.training.augmentation.slot_replacement import REPLACED_SHARE
from nestling.training.data.splits import Split
from nestling.training.networks.base import Network

Number = TypeVar("Number", bool, int, float)

_DECAY_POWERS = {"constant": 0, "inverse_sqrt": 0.5, "inverse": 1}
_FEW_EXAMPLES = 5000  # with more, a tenth is not missed
_LAST_STAGE = 0.45  # of the updates
_BATCH_SIZES = ((150, 8), (2000, 16), (math.inf, 32))  # for fewer instances than the first of each pair
_MOST_EPOCHS, _LEAST_EPOCHS = 100, 2
_EPOCHS_TIMES_ROOT = 560  # over the root of the examples: 25 epochs for 500, and 3 for 30,000
_LEAST_EXAMPLES_READ = 9000  # 60 epochs for 150 examples
_MOST_EPOCHS_OF_CALLS, _LEAST_CALLS_READ = 50, 4000  # requests are long, and so teach more each
# For an ensemble, longer training pays on some hundreds of examples, and harms on fewer.
_ENSEMBLE_PASSES, _MOST_EPOCHS_OF_ENSEMBLE, _LEAST_READ_BY_ENSEMBLE = 1.3, 33, 5000
_WARMUP_DIVISOR, _LONGEST_WARMUP = 10, 500
_LEAST_WARMUPS = 3  # a paper's warm-up can outlast a small dataset
_READ_FOR_EACH_DEV_EXAMPLE = 4  # training examples, between two dev checks
_LEAST_UPDATES_BETWEEN_CHECKS, _LEAST_CHECKS, _LEAST_PATIENCE = 25, 4, 3
_SPOKEN_SHARE = 0.5
_DRAWN_FOR_EACH_INTENT, _MOST_EPOCHS_OF_DRAWN = 1500, 20
# On few templates at the full rate, the encoder forgets the words that they lack.
_DRAWN_FOR_FULL_RATE, _LEAST_RATE_OF_DRAWN = 100_000, 0.2
_MANY_EXAMPLES, _AUGMENTATION_WITH_MANY = 10_000, 0.25
_FADING_AUGMENTATION = (500, 2000)  # examples, from all of it to none


@dataclass(frozen=True)
class Plan:
    updates: int
    batch_size: int
    learning_rate: float
    head_learning_rate: float
    warmup: int
    slot_replacement: float
    word_masking: float
    spoken_form: float
    check_every: int  # updates between dev checks
    patience: int
    last_updates: int  # which follow, on the held-out examples too
    averages_weights: bool  # over both stages

    def to_record(self) -> dict[str, Any]:
        return released_keys(asdict(self))

    def last_stage(self, updates_run: int) -> "Plan":
        """It is shorter after an early stop."""
        updates = math.ceil(self.last_updates * updates_run / self.updates)
        return replace(self, updates=updates, warmup=updates // _WARMUP_DIVISOR)

    def learning_rate_factor(self, schedule: str, update: int) -> float:
        if update < self.warmup:
            return (update + 1) / self.warmup
        if schedule == "linear":
            return (self.updates - update) / (self.updates - self.warmup)
        return float((max(1, self.warmup) / (update + 1)) ** _DECAY_POWERS[schedule])


def make_plan(
    pipeline: Pipeline, network: Network, examples: int, instances: int, split: Split, to_read: int = 0
) -> Plan:
    """`instances` make an epoch. Where every one is new, `to_read` takes the place of the usual epochs."""
    settings, schema, has_intents = pipeline.settings, pipeline.schema, not pipeline.reads_any_length
    given, augmentation, encoder = settings.training, settings.augmentation, network.encoder
    batch_size = given.batch_size or next(size for most, size in _BATCH_SIZES if instances < most)
    epoch = math.ceil(instances / batch_size)
    usual = min(_MOST_EPOCHS, max(_EPOCHS_TIMES_ROOT / math.sqrt(examples), _LEAST_EXAMPLES_READ / examples))
    if schema.tools:
        usual = min(usual, max(_MOST_EPOCHS_OF_CALLS, _LEAST_CALLS_READ / examples))
    real = sum(example.template is None for example in split.training)
    drawn = (len(split.training) - real) / len(split.training)
    to_draw = min(_DRAWN_FOR_EACH_INTENT * len(schema.roots), _MOST_EPOCHS_OF_DRAWN * examples)
    usual += drawn * (min(_MOST_EPOCHS, max(to_draw, _LEAST_EXAMPLES_READ) / examples) - usual)
    rate_of_drawn = (
        1 if settings.encoder == LSTM else max(_LEAST_RATE_OF_DRAWN, to_draw / _DRAWN_FOR_FULL_RATE)
    )
    if settings.is_ensemble:
        usual = min(
            usual * _ENSEMBLE_PASSES, max(_MOST_EPOCHS_OF_ENSEMBLE, _LEAST_READ_BY_ENSEMBLE / examples)
        )
    usual *= network.passes * given.epoch_factor
    epochs = given.epochs or round(max(_LEAST_EPOCHS, usual) * encoder.passes)
    least = 0 if given.epochs else _LEAST_WARMUPS * (given.warmup or 0)
    updates = (
        math.ceil(given.epoch_factor * to_read / batch_size)
        if to_read and not given.epochs
        else epochs * epoch
    )
    updates = given.updates or max(least, updates)
    last_updates = 0
    if split.is_held_out and examples < _FEW_EXAMPLES and given.learn_held_out:
        last_updates = round(updates * _LAST_STAGE)
        updates -= last_updates if given.updates or given.epochs else last_updates // 2
    if given.warmup is not None and updates < given.warmup:
        logging.getLogger("nestling").warning(
            "the %d updates end within the warm-up of %d, so the learning rate never peaks; "
            "train for longer, or lower training.warmup",
            updates,
            given.warmup,
        )
    check_every = epoch * math.ceil(_READ_FOR_EACH_DEV_EXAMPLE * len(split.dev) / examples)
    check_every = min(max(check_every, _LEAST_UPDATES_BETWEEN_CHECKS), max(epoch, updates // _LEAST_CHECKS))
    check_every = given.check_every or check_every
    strength = 1 if examples < _MANY_EXAMPLES else _AUGMENTATION_WITH_MANY
    if settings.model != "span" and not schema.tools:
        # It blurs the cues that tell like intents apart, which many real examples would teach.
        strength = min(strength, float(np.interp(real, _FADING_AUGMENTATION, (1, 0))))
    # Only by replacement do those families learn a value list.
    replacing = max(strength, _AUGMENTATION_WITH_MANY * bool(pipeline.gazetteer.listed))
    learns_spans = settings.model == "span" and not schema.tools and not drawn
    head_learning_rate = encoder.head_learning_rate * network.head_rate_share
    return Plan(
        updates=updates,
        batch_size=batch_size,
        learning_rate=_or(given.learning_rate, encoder.learning_rate * min(1, rate_of_drawn) ** drawn),
        head_learning_rate=_or(given.head_learning_rate, head_learning_rate),
        warmup=_or(given.warmup, min(_LONGEST_WARMUP, updates // _WARMUP_DIVISOR)),
        slot_replacement=_or(augmentation.slot_replacement, REPLACED_SHARE * replacing),
        word_masking=_or(augmentation.word_masking, network.masked_share * strength),
        spoken_form=_or(augmentation.spoken_form, _SPOKEN_SHARE * has_intents),
        check_every=check_every,
        patience=given.patience or max(_LEAST_PATIENCE, updates // check_every // 2),
        last_updates=last_updates,
        averages_weights=bool(last_updates) and _or(given.average_weights, learns_spans),
    )


def _or(given: Number | None, usual: Number) -> Number:
    return usual if given is None else given
