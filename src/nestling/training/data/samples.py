"""Examples as a network reads them: subwords and an outline, in windows where a text is long."""

from collections.abc import Iterator, Sequence

from nestling.dataset import Example
from nestling.decoding.pipeline import Pipeline
from nestling.decoding.steps import Subwords
from nestling.errors import DataError, TextTooLongError, or_refusal
from nestling.outline import Outline, between
from nestling.training.augmentation.slot_replacement import Sample
from nestling.words import words_of

_MOST_LISTED = 10


def samples_of(examples: Sequence[Example], pipeline: Pipeline) -> list[Sample[Subwords]]:
    """Refuses examples that the model could not parse, all in one message."""
    samples, faults = [], []
    for example in examples:
        if isinstance(cut := or_refusal(pipeline.cut, example.tree.text), TextTooLongError):
            faults.append(f"{example.place}: {cut}")
            continue
        _, words = cut
        outline = pipeline.schema.outline_of(example.tree)
        own = [
            Sample(words[start:end], outline._replace(nodes=between(outline.nodes, start, end)))
            for start, _, end in pipeline.windows(words)
        ]
        samples += own
        if not all(few_enough_nodes(sample.outline, pipeline) for sample in own):
            most = pipeline.decoder.max_nodes
            faults.append(f"{example.place}: this model builds up to {most} nodes at once; use --model span")
    if faults:
        more = [f"and {len(faults) - _MOST_LISTED} more"] if len(faults) > _MOST_LISTED else []
        raise DataError("\n".join(faults[:_MOST_LISTED] + more))
    return samples


def few_enough_nodes(outline: Outline, pipeline: Pipeline) -> bool:
    return pipeline.decoder.max_nodes is None or len(outline.nodes) <= pipeline.decoder.max_nodes


def words_in(examples: Sequence[Example]) -> Iterator[str]:
    return (word for example in examples for word in words_of(example.tree.text))
