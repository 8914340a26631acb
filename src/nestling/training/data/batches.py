"""The batches of each epoch: augmented, shuffled and bucketed by length."""

import random
from collections.abc import Iterable, Iterator, Sequence
from itertools import count

from nestling.decoding.pipeline import Pipeline
from nestling.decoding.steps import SUBWORD_IDS, Arrays, Subwords, Words
from nestling.training.augmentation.arguments import ArgumentReplacer
from nestling.training.augmentation.noise import Noise
from nestling.training.augmentation.slot_replacement import Sample, SlotReplacer
from nestling.training.data.draws import Draws
from nestling.training.data.samples import few_enough_nodes
from nestling.training.loop.plan import Plan
from nestling.training.networks.base import Network

_BATCHES_SORTED_TOGETHER = 100
_MOST_REPEATS = 4


def like_length_batches(instances: Sequence[Arrays], size: int, rng: random.Random) -> list[list[Arrays]]:
    """All the instances once, in batches that need little padding and come in a random order."""
    shuffled = rng.sample(instances, len(instances))
    pool_size, batches = size * _BATCHES_SORTED_TOGETHER, []
    for start in range(0, len(shuffled), pool_size):
        pool = sorted(shuffled[start : start + pool_size], key=lambda instance: len(instance[SUBWORD_IDS]))
        count = -(-len(pool) // size)
        batches += [
            pool[len(pool) * index // count : len(pool) * (index + 1) // count] for index in range(count)
        ]
    rng.shuffle(batches)
    return batches


def listed_words(pipeline: Pipeline) -> dict[str, list[Words]]:
    return {
        label: [[pipeline.tokenizer.encode(word) for word in key.split()] for key in values if key]
        for label, values in pipeline.gazetteer.listed.items()
        if all(
            (slot,) in pipeline.schema.chains for slot in pipeline.slots_named[label]
        )  # or no class holds it
    }


def endless_batches(
    samples: Sequence[Sample[Subwords]],
    words: Iterable[str],
    network: Network,
    pipeline: Pipeline,
    plan: Plan,
    draws: Draws | None = None,
) -> Iterator[list[Arrays]]:
    """The same batches for the same seed, so that a resumed run can skip to where it stopped.

    `samples` are the real examples. Where they are few beside the `draws`, each is read several times.
    """
    replacer = (
        ArgumentReplacer(samples, plan.slot_replacement, pipeline)
        if pipeline.schema.tools
        else SlotReplacer(samples, plan.slot_replacement, listed_words(pipeline))
    )
    noise = Noise(pipeline.tokenizer, words, plan.word_masking, plan.spoken_form)
    repeats = min(_MOST_REPEATS, max(1, len(draws or ()) // (2 * len(samples) or 1)))

    def augmented_instances(rng: random.Random) -> list[Arrays]:
        instances = []
        for sample in [*samples] * repeats:
            augmented = noise.augment(replacer.augment(sample, rng), rng)
            fits = pipeline.fits(augmented.words) and few_enough_nodes(augmented.outline, pipeline)
            instances += network.featurise(*(augmented if fits else sample))
        if draws:
            instances = [draws.for_real_example(instance) for instance in instances]
            for sample in draws.epoch(rng):
                instances += network.featurise(*noise.augment(sample, rng))
        return instances

    for epoch in count():
        rng = random.Random(f"{pipeline.settings.seed} {epoch}")
        instances = [instance for _ in range(network.members) for instance in augmented_instances(rng)]
        yield from like_length_batches(instances, plan.batch_size * network.members, rng)
