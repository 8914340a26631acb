"""Fresh sentences from the templates, for each epoch."""

import random
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from nestling.dataset import Example, templates_of
from nestling.decoding.pipeline import Pipeline
from nestling.decoding.steps import Arrays, Subwords
from nestling.templates.drawing import Drawer
from nestling.training.augmentation.loosening import crossed, loosened
from nestling.training.augmentation.near_words import near_words
from nestling.training.augmentation.slot_replacement import Sample
from nestling.training.data.samples import few_enough_nodes, samples_of
from nestling.training.networks.base import Encoder
from nestling.values.conventions import is_english
from nestling.words import words_of

_USUAL_SUBWORDS = 20_000
_COMMON_WORDS = slice(100, 8000)  # of a vocabulary in order of frequency; the first are the little words


class Draws:
    """Stands in for the drawn ones among these examples."""

    def __init__(self, examples: Sequence[Example], pipeline: Pipeline, encoder: Encoder) -> None:
        self._pipeline, self._templates = pipeline, templates_of(examples)
        self._drawn = [example for example in examples if example.template]
        self._chains = frozenset(pipeline.schema.chains)
        whole = pipeline.tokenizer.whole_words(_USUAL_SUBWORDS) if self._drawn else []
        vocabulary = [word for word in whole if word.islower()]
        self._words = vocabulary[_COMMON_WORDS]
        used = (word for example in self._drawn for word in _words_around_slots(example))
        self._near = near_words(used, vocabulary, pipeline.tokenizer, encoder.embedding.weight)

    def __len__(self) -> int:
        return len(self._drawn)

    def for_real_example(self, instance: Arrays) -> Arrays:
        """Most formats cannot give fixed slots, so an example that has none says nothing of them."""
        schema = self._pipeline.schema
        if schema.tools or schema.combinations or not schema.choices or instance["chosen"].any():
            return instance
        return instance | {"asked": 0 * instance["asked"]}

    def epoch(self, rng: random.Random) -> Iterator[Sample[Subwords]]:
        """Half are even over intents, and half over templates: an intent with many has more to learn."""
        pipeline, drawer = self._pipeline, Drawer(self._templates, rng, self._words)
        turns = chain.from_iterable(
            zip(drawer.even_over_intents(), drawer.even_over_templates(), strict=True)
        )
        previous = None
        for example, template in zip(self._drawn, islice(turns, len(self)), strict=True):
            tree = drawer.draw(template) or example.tree
            drawn = Sample(words_of(tree.text), pipeline.schema.outline_of(tree))
            drawn, previous = crossed(drawn, previous or drawn, rng), drawn
            words, outline = loosened(drawn, self._words, self._near, is_english(template.language), rng)
            subwords = [pipeline.tokenizer.encode(word) for word in words]
            is_known = self._chains.issuperset(outline.chains().values())
            if is_known and pipeline.fits(subwords) and few_enough_nodes(outline, pipeline):
                yield Sample(subwords, outline)
            else:
                yield from samples_of([example], pipeline)


def _words_around_slots(example: Example) -> list[str]:
    tree = example.tree
    edges = [0, *(edge for slot in tree.children for edge in (slot.start, slot.end)), tree.end]
    return [
        word
        for start, end in zip(edges[::2], edges[1::2], strict=True)
        for word in words_of(tree.text[start:end])
    ]
