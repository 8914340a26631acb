"""New texts for a teacher to label: the examples, with slots replaced and some words changed."""

import random
from collections.abc import Iterator, Sequence
from functools import cache
from statistics import fmean

import torch
from tokenizers import Tokenizer

from nestling.dataset import Example
from nestling.outline import outline_of
from nestling.training.augmentation.slot_replacement import REPLACED_SHARE, Sample, SlotReplacer
from nestling.training.networks.base import Encoder
from nestling.words import words_of

_MOST_FOR_EACH = 100  # example
_USUAL_WORDS = 15  # of longer texts, fewer are made
_CHANGED, _DROPPED = 0.15, 0.03  # of the words
_NEIGHBOURS = 15


def augmented_texts(examples: Sequence[Example], encoder: Encoder, most: int, seed: int) -> Iterator[str]:
    """Some come twice, and some make no sense; the teacher leaves those out.

    A resumed student makes them again, and its classes and an LSTM's vocabulary follow from them.
    """
    samples = [Sample(words_of(example.tree.text), outline_of(example.tree)) for example in examples]
    replacer, rng = SlotReplacer(samples, REPLACED_SHARE, {}), random.Random(seed)
    near = cache(_Vocabulary(encoder).near)
    rng.shuffle(samples)
    length = fmean(len(sample.words) for sample in samples)
    for number in range(min(round(most * min(1, _USUAL_WORDS / length)), _MOST_FOR_EACH * len(samples))):
        words = replacer.augment(samples[number % len(samples)], rng).words
        kept = (word for word in words if rng.random() > _DROPPED)
        yield " ".join(rng.choice(near(word)) if rng.random() < _CHANGED else word for word in kept)


class _Vocabulary:
    """The words that are one subword to an encoder."""

    def __init__(self, encoder: Encoder) -> None:
        self._tokenizer, tokenizer = encoder.tokenizer, Tokenizer.from_str(encoder.tokenizer.tokenizer_json)
        texts = tokenizer.decode_batch([[subword] for subword in range(tokenizer.get_vocab_size())])
        words = {subword: text.strip() for subword, text in enumerate(texts) if text.strip()[:1].isalnum()}
        words = {
            subword: word for subword, word in words.items() if self._tokenizer.encode(word) == (subword,)
        }
        vectors = encoder.embedding.weight.detach()
        self._vectors = torch.nn.functional.normalize(vectors - vectors.mean(0))
        self._words, self._of_words = list(words.values()), self._vectors[list(words)]

    def near(self, word: str) -> list[str]:
        """Those that the encoder finds most like this one. A sign has no likes."""
        if not word[0].isalnum() or not self._words:
            return [word]
        likeness = self._of_words @ self._vectors[list(self._tokenizer.encode(word))].mean(0)
        return [self._words[row] for row in likeness.topk(min(_NEIGHBOURS, len(likeness))).indices.tolist()]
