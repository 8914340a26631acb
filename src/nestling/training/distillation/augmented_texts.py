"""New texts for a teacher to label: the examples, with slots replaced, words changed, and halves crossed.

A small student knows only the words that it has met, so these range far. They need not keep their meaning.
"""

import random
from collections import Counter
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

_MOST_FOR_EACH = 200  # example
_USUAL_WORDS = 15  # of longer texts, fewer are made
_CHANGED, _DROPPED, _INSERTED = 0.12, 0.03, 0.03  # of the words
_RARE = 2  # uses, at most. Such a word stands for many that the examples lack
_RARE_CHANGED, _RARE_RENAMED = 0.27, 0.3  # the second in a slot, and to any word at all
_COINED = 0.3  # of those, into a word of several subwords, as names are
_CROSSED = 0.25  # of the texts
_NEIGHBOURS = 100


def augmented_texts(examples: Sequence[Example], encoder: Encoder, most: int, seed: int) -> Iterator[str]:
    """Some come twice, and some make no sense."""
    samples = [Sample(words_of(example.tree.text), outline_of(example.tree)) for example in examples]
    replacer, rng = SlotReplacer(samples, REPLACED_SHARE, {}), random.Random(seed)
    vocabulary, uses = _Vocabulary(encoder), Counter(word.lower() for own in samples for word in own.words)
    near = cache(vocabulary.near)

    def draw(words: Sequence[str], skew: float) -> str:
        """The higher the skew, the likelier the first words: the nearest, or the commonest."""
        return words[int(len(words) * rng.random() ** skew)] if words else ""

    def varied(sample: Sample[str]) -> Iterator[str]:
        words, outline = replacer.augment(sample, rng)
        in_slots = {place for node in outline.nodes for place in range(node.start, node.end)}
        for place, word in enumerate(words):
            is_rare = uses[word.lower()] <= _RARE
            if is_rare and place in in_slots and rng.random() < _RARE_RENAMED:
                ending = draw(vocabulary.words, 1)[-rng.randint(2, 5) :] if rng.random() < _COINED else ""
                yield draw(vocabulary.words, 1.5) + ending
            elif rng.random() > _DROPPED:
                yield draw(near(word), 3) if rng.random() < (_RARE_CHANGED if is_rare else _CHANGED) else word
            if rng.random() < _INSERTED:
                yield draw(vocabulary.words, 5)

    rng.shuffle(samples)
    length = fmean(len(sample.words) for sample in samples)
    for number in range(min(round(most * min(1, _USUAL_WORDS / length)), _MOST_FOR_EACH * len(samples))):
        words = list(varied(samples[number % len(samples)]))
        if rng.random() < _CROSSED:
            other, share = list(varied(rng.choice(samples))), rng.random()
            words = words[: round(len(words) * share)] + other[round(len(other) * share) :]
        yield " ".join(words)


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
        self.words = [word for word in self._words if word[1:]]  # a vocabulary begins with its alphabets

    def near(self, word: str) -> list[str]:
        """Those that the encoder finds most like this one. A sign has no likes."""
        if not word[0].isalnum() or not self._words:
            return [word]
        likeness = self._of_words @ self._vectors[list(self._tokenizer.encode(word))].mean(0)
        return [self._words[row] for row in likeness.topk(min(_NEIGHBOURS, len(likeness))).indices.tolist()]
