"""Texts for a student to imitate its teacher on. They stray far, since they need not keep their meaning."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache

from nestling.decoding.steps import Subwords, Words
from nestling.training.augmentation.slot_replacement import Sample, SlotReplacer, Word
from nestling.training.distillation.vocabulary import Vocabulary
from nestling.training.networks.base import Encoder

_RARE = 2  # uses; such a word stands where many others could
_NEIGHBOURS = 100
_SPLICED = 0.3  # of the texts
_DROPPED, _INSERTED, _CHANGED = 0.035, 0.02, 0.12  # of the words
_PHRASE_INSERTED, _LONGEST_PHRASE = 0.035, 4
_CHANGED_IF_RARE, _RENAMED = 0.25, 0.25  # the second, of the rare words in slots
_MADE_UP, _LENGTHENED = 0.25, 0.15  # of the new names


class Variations:
    def __init__(
        self, samples: Sequence[Sample[Subwords]], replacer: SlotReplacer[Subwords], teacher: Encoder
    ) -> None:
        self._samples, self._replacer = samples, replacer
        self._uses = Counter(word for text in {tuple(sample.words) for sample in samples} for word in text)
        self._encode, vocabulary = teacher.tokenizer.encode, Vocabulary(teacher)
        self._near = cache(lambda word: [*map(self._encode, vocabulary.near(word, _NEIGHBOURS))] or [word])
        self._words = [word for word in teacher.tokenizer.whole_words() if word.isascii()] or ["a"]

    def draw(self, rng: random.Random) -> Words:
        """It may have no words, or too many."""
        words = list(self._changed(rng))
        if rng.random() < _SPLICED:
            other, place = list(self._changed(rng)), rng.random()
            return words[: round(place * len(words))] + other[round(place * len(other)) :]
        return words

    def _changed(self, rng: random.Random) -> Iterator[Subwords]:
        words, outline = self._replacer.augment(rng.choice(self._samples), rng)
        in_slots = {index for node in outline.nodes for index in range(node.start, node.end)}
        for index, word in enumerate(words):
            is_rare = self._uses[word] <= _RARE
            if is_rare and index in in_slots and rng.random() < _RENAMED:
                yield from self._name(rng)
            elif rng.random() < (_CHANGED_IF_RARE if is_rare else _CHANGED):
                yield _early(self._near(word), 3, rng)
            elif rng.random() > _DROPPED:
                yield word
            if rng.random() < _INSERTED:
                yield self._encode(_early(self._words, 5, rng))
            if rng.random() < _PHRASE_INSERTED * (2 if index in in_slots else 1):
                yield from self._phrase(rng)

    def _phrase(self, rng: random.Random) -> Iterator[Subwords]:
        words = rng.choice(self._samples).words
        for word in words[rng.randrange(len(words)) :][: rng.randint(1, _LONGEST_PHRASE)]:
            yield _early(self._near(word), 2, rng) if rng.random() < _CHANGED_IF_RARE else word

    def _name(self, rng: random.Random) -> Iterator[Subwords]:
        ending = rng.choice(self._words)[-rng.randint(2, 5) :] if rng.random() < _MADE_UP else ""
        yield self._encode(_early(self._words, 1.5, rng) + ending)
        if rng.random() < _LENGTHENED:
            yield from self._name(rng)


def _early(ranked: Sequence[Word], bias: float, rng: random.Random) -> Word:
    """Any of them; the higher the `bias` over 1, the likelier an early one."""
    return ranked[int(len(ranked) * rng.random() ** bias)]
