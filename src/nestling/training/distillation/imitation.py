"""Distillation by soft targets: which teachers a student can imitate, and the texts on which it does."""

import logging
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

from nestling.decoding.chart import is_crf
from nestling.decoding.pipeline import Pipeline
from nestling.decoding.steps import Arrays, Subwords
from nestling.runtime.folder import WEIGHTS, read_manifest, read_tokenizer
from nestling.settings import LSTM, Settings
from nestling.training.augmentation.noise import Noise
from nestling.training.augmentation.slot_replacement import Sample, SlotReplacer
from nestling.training.data.batches import like_length_batches, listed_words
from nestling.training.distillation.augmented_texts import MOST_FOR_EACH, fewer_if_long
from nestling.training.distillation.variations import Variations
from nestling.training.job import Job
from nestling.training.loop.plan import Plan
from nestling.training.networks.building import build
from nestling.training.networks.span import SpanNetwork
from nestling.training.networks.student import SpanStudent
from nestling.training.networks.warm_start import WarmStart

_READINGS = 10  # of each example, as it stands
_BATCHES_A_DRAW = 40


def would_imitate(job: Job) -> bool:
    """If its teacher allows that."""
    settings = job.settings
    is_asked = settings.distillation.soft_targets and settings.distillation.augmented_texts > 0
    has_no_choices = job.learns_trees and not job.chooses_intents
    return is_asked and has_no_choices and _is_usual(settings) and not settings.is_ensemble


def teacher_to_imitate(folder: Path, student: Pipeline) -> WarmStart | None:
    if obstacle := _obstacle(folder, student):
        message = "the student learns its teacher's trees, which teach less than scores, since the teacher %s"
        logging.getLogger("nestling").warning(message, obstacle)
        return None
    return WarmStart.open(folder)


def _obstacle(folder: Path, student: Pipeline) -> str | None:
    manifest, own = read_manifest(folder), student.schema
    if not _is_usual(manifest.settings) or manifest.schema.tools:
        return "is no span model of trees with the usual losses"
    if not (folder / manifest.files[WEIGHTS]).exists():
        return f"lacks its file {manifest.files[WEIGHTS]}"
    if not student.tokenizer.has_subwords_of(read_tokenizer(folder, manifest)):
        return "cuts words into other subwords"
    if not {*own.roots, *own.chains} <= {*manifest.schema.roots, *manifest.schema.chains}:
        return "has no score for some of the examples' intents or nested labels"
    return None


def _is_usual(settings: Settings) -> bool:
    return is_crf(settings) and settings.span.tagging_loss and settings.encoder != LSTM


def network_of(teacher: WarmStart, student: Pipeline) -> SpanNetwork:
    """With the student's labels, and no dropout. Of an ensemble, the first network."""
    own = teacher.manifest.settings
    training = replace(own.training, dropout=0, attention_dropout=0)
    settings = replace(own, training=training, span=replace(own.span, second_encoder=""))
    network, _ = build(settings, student.schema, warm_start=teacher)
    assert isinstance(network, SpanNetwork)
    return network.requires_grad_(False)


def texts_to_read(samples: Sequence[Sample[Subwords]], settings: Settings) -> tuple[int, int]:
    """In an epoch, and by default in all. Every one is drawn anew."""
    total = fewer_if_long(settings.distillation.augmented_texts, samples) + _READINGS * len(samples)
    return min(total, MOST_FOR_EACH * len(samples)), total


def imitated_batches(
    samples: Sequence[Sample[Subwords]], student: SpanStudent, pipeline: Pipeline, plan: Plan
) -> Iterator[list[Arrays]]:
    """The same batches for the same seed, so that a resumed run can skip to where it stopped."""
    replacer = SlotReplacer(samples, plan.slot_replacement, listed_words(pipeline))
    variations = Variations(samples, replacer, student.teacher.encoder)
    as_they_stand = _READINGS * len(samples) / texts_to_read(samples, pipeline.settings)[1]
    noise = Noise(pipeline.tokenizer, (), 0, plan.spoken_form)

    def instance(rng: random.Random) -> Arrays:
        words = () if rng.random() < as_they_stand else variations.draw(rng)
        if not words or not pipeline.fits(words):
            words = noise.augment(rng.choice(samples), rng).words
        return student.decoder.inputs(words)

    for draw in count():
        rng = random.Random(f"{pipeline.settings.seed} {len(samples)} {draw}")
        instances = [instance(rng) for _ in range(_BATCHES_A_DRAW * plan.batch_size)]
        yield from like_length_batches(instances, plan.batch_size, rng)
