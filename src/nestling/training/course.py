"""What a network is taught: examples as lessons, varied and shuffled anew in each epoch."""

import random
from collections.abc import Iterable, Iterator, Sequence
from itertools import count

from nestling.dataset import Example
from nestling.decoding.pipeline import Pipeline
from nestling.decoding.steps import Arrays, WordPieces, Words
from nestling.errors import DataError, TextTooLongError
from nestling.outline import Outline, between, outline_of
from nestling.training.batches import like_length_batches
from nestling.training.networks.base import Network
from nestling.training.noise import Noise
from nestling.training.plan import Plan
from nestling.training.swapping import Sample, Swapper

_MOST_LISTED = 10


def samples_of(examples: Sequence[Example], pipeline: Pipeline) -> list[Sample[WordPieces]]:
    """Refuses examples that the model could not parse, all in one message."""
    samples, faults = [], []
    for example in examples:
        try:
            _, words = pipeline.cut(example.tree.text)
        except TextTooLongError as refusal:
            faults.append(f"{example.place}: {refusal}")
            continue
        outline = outline_of(example.tree)
        own = [
            Sample(words[start:end], Outline(outline.root, between(outline.nodes, start, end)))
            for start, _, end in pipeline.windows(words)
        ]
        samples += own
        if not all(_few_enough_nodes(sample.outline, pipeline) for sample in own):
            most = pipeline.decoder.max_nodes
            faults.append(f"{example.place}: this model builds up to {most} nodes at once; use --model span")
    if faults:
        more = [f"and {len(faults) - _MOST_LISTED} more"] if len(faults) > _MOST_LISTED else []
        raise DataError("\n".join(faults[:_MOST_LISTED] + more))
    return samples


def _few_enough_nodes(outline: Outline, pipeline: Pipeline) -> bool:
    return pipeline.decoder.max_nodes is None or len(outline.nodes) <= pipeline.decoder.max_nodes


def _listed_words(pipeline: Pipeline) -> dict[str, list[Words]]:
    return {
        label: [[pipeline.pieces.of(word) for word in key.split()] for key in values if key]
        for label, values in pipeline.lexicon.listed.items()
        if all(
            (slot,) in pipeline.schema.chains for slot in pipeline.slots_named[label]
        )  # or no class holds it
    }


def endless_batches(
    samples: Sequence[Sample[WordPieces]],
    words: Iterable[str],
    network: Network,
    pipeline: Pipeline,
    plan: Plan,
) -> Iterator[list[Arrays]]:
    """The same batches for the same seed, so that a resumed run can skip to where it stopped."""
    swapper = Swapper(samples, plan.swap, _listed_words(pipeline))
    noise = Noise(pipeline.pieces, words, plan.hide, plan.spoken)
    for epoch in count():
        chance = random.Random(f"{pipeline.settings.seed} {epoch}")
        lessons = []
        for sample in samples:
            varied = noise.vary(swapper.vary(sample, chance), chance)
            fits = pipeline.fits(varied.words) and _few_enough_nodes(varied.outline, pipeline)
            lessons += network.lessons(*(varied if fits else sample))
        yield from like_length_batches(lessons, plan.batch_size, chance)
