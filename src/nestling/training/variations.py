"""New texts for a teacher to label: the examples, with slots swapped and some words changed."""

import random
from collections.abc import Iterator, Sequence
from functools import cache
from statistics import fmean

import torch
from tokenizers import Tokenizer

from nestling.dataset import Example
from nestling.outline import outline_of
from nestling.training.networks.base import Encoder
from nestling.training.swapping import USUAL_SHARE, Sample, Swapper
from nestling.words import words_of

_MOST_FOR_EACH = 100  # example
_USUAL_WORDS = 15  # of longer texts, fewer variations are made
_CHANGED, _DROPPED = 0.15, 0.03  # of the words
_NEIGHBOURS = 15


def variations(examples: Sequence[Example], encoder: Encoder, most: int, seed: int) -> Iterator[str]:
    """Some come twice, and some make no sense; the teacher leaves those out."""
    samples = [Sample(words_of(example.tree.text), outline_of(example.tree)) for example in examples]
    swapper, chance = Swapper(samples, USUAL_SHARE, {}), random.Random(seed)
    near = cache(_Vocabulary(encoder).near)
    chance.shuffle(samples)
    length = fmean(len(sample.words) for sample in samples)
    for number in range(min(round(most * min(1, _USUAL_WORDS / length)), _MOST_FOR_EACH * len(samples))):
        words = swapper.vary(samples[number % len(samples)], chance).words
        kept = (word for word in words if chance.random() > _DROPPED)
        yield " ".join(chance.choice(near(word)) if chance.random() < _CHANGED else word for word in kept)


class _Vocabulary:
    """The words that are one piece to an encoder."""

    def __init__(self, encoder: Encoder) -> None:
        self._pieces, tokenizer = encoder.pieces, Tokenizer.from_str(encoder.pieces.tokenizer_json)
        texts = tokenizer.decode_batch([[piece] for piece in range(tokenizer.get_vocab_size())])
        words = {piece: text.strip() for piece, text in enumerate(texts) if text.strip()[:1].isalnum()}
        words = {piece: word for piece, word in words.items() if self._pieces.of(word) == (piece,)}
        vectors = encoder.embedding.weight.detach()
        self._vectors = torch.nn.functional.normalize(vectors - vectors.mean(0))
        self._words, self._of_words = list(words.values()), self._vectors[list(words)]

    def near(self, word: str) -> list[str]:
        """Those that the encoder finds most like this one. A sign has no likes."""
        if not word[0].isalnum() or not self._words:
            return [word]
        likeness = self._of_words @ self._vectors[list(self._pieces.of(word))].mean(0)
        return [self._words[row] for row in likeness.topk(min(_NEIGHBOURS, len(likeness))).indices.tolist()]
