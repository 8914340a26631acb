"""New texts for a teacher to label: the examples, with slots replaced and some words changed."""

import random
from collections.abc import Iterator, Sequence
from functools import cache
from statistics import fmean

from nestling.dataset import Example
from nestling.outline import outline_of
from nestling.training.augmentation.slot_replacement import REPLACED_SHARE, Sample, SlotReplacer, Word
from nestling.training.distillation.vocabulary import Vocabulary
from nestling.training.networks.base import Encoder
from nestling.words import words_of

MOST_FOR_EACH = 100  # example
_USUAL_WORDS = 15  # of longer texts, fewer are made
_CHANGED, _DROPPED = 0.15, 0.03  # of the words
_NEIGHBOURS = 15


def fewer_if_long(texts: int, samples: Sequence[Sample[Word]]) -> int:
    return round(texts * min(1, _USUAL_WORDS / fmean(len(sample.words) for sample in samples)))


def augmented_texts(examples: Sequence[Example], encoder: Encoder, most: int, seed: int) -> Iterator[str]:
    """Some come twice, and some make no sense; the teacher leaves those out.

    A resumed student makes them again, and its classes and an LSTM's vocabulary follow from them.
    """
    samples = [Sample(words_of(example.tree.text), outline_of(example.tree)) for example in examples]
    replacer, rng = SlotReplacer(samples, REPLACED_SHARE, {}), random.Random(seed)
    vocabulary = Vocabulary(encoder)

    @cache
    def near(word: str) -> list[str]:
        likes = vocabulary.near(encoder.tokenizer.encode(word), _NEIGHBOURS) if word[0].isalnum() else []
        return likes or [word]

    rng.shuffle(samples)
    for number in range(min(fewer_if_long(most, samples), MOST_FOR_EACH * len(samples))):
        words = replacer.augment(samples[number % len(samples)], rng).words
        kept = (word for word in words if rng.random() > _DROPPED)
        yield " ".join(rng.choice(near(word)) if rng.random() < _CHANGED else word for word in kept)
