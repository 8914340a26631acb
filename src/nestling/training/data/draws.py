"""Fresh sentences from the templates, for each epoch."""

import random
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from nestling.dataset import Example, templates_of
from nestling.decoding.pipeline import Pipeline
from nestling.decoding.steps import Arrays, Subwords
from nestling.templates.drawing import Drawer
from nestling.training.augmentation.loosening import loosened
from nestling.training.augmentation.slot_replacement import Sample
from nestling.training.data.samples import few_enough_nodes, samples_of
from nestling.values.conventions import is_english
from nestling.words import words_of

_COMMON_WORDS = slice(100, None)  # of a vocabulary in order of frequency; the first are the little words


class Draws:
    """Stands in for the drawn ones among these examples."""

    def __init__(self, examples: Sequence[Example], pipeline: Pipeline) -> None:
        self._pipeline, self._templates = pipeline, templates_of(examples)
        self._drawn = [example for example in examples if example.template]
        self._chains = frozenset(pipeline.schema.chains)
        self._words = pipeline.tokenizer.whole_words()[_COMMON_WORDS] if self._drawn else []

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
        for example, template in zip(self._drawn, islice(turns, len(self)), strict=True):
            tree = drawer.draw(template) or example.tree
            drawn = Sample(words_of(tree.text), pipeline.schema.outline_of(tree))
            words, outline = loosened(drawn, self._words, is_english(template.language), rng)
            subwords = [pipeline.tokenizer.encode(word) for word in words]
            is_known = self._chains.issuperset(outline.chains().values())
            if is_known and pipeline.fits(subwords) and few_enough_nodes(outline, pipeline):
                yield Sample(subwords, outline)
            else:
                yield from samples_of([example], pipeline)
