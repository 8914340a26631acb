"""Making a drawn sentence more like what people say: fillers, slips, and words that no template has."""

import random
import re
import string
from collections.abc import Mapping, Sequence

from nestling.outline import Outline
from nestling.training.augmentation.slot_replacement import Sample
from nestling.words import words_of

_OPENERS = re.split(
    r"\s*\|\s*",
    """hey | ok | okay | so | now | um | uh | well | just | oh | please | yes | and | hey there, | can you |
    could you please | will you | would you mind | go ahead and | let's | can I | can we | I want to |
    I need to | I need you to | I would like to | I'd like you to | do me a favor and""",
)
_FILLERS = ("um", "uh", "er", "like", "just", "please", "maybe", "this", "that", "my", "the", "a", "current")
_CLOSERS = ("please", "now", "right now", "thanks", "thank you", "for me", "again", "okay", "then")
_OPENER_SHARE, _FILLER_SHARE, _CLOSER_SHARE, _SIGN_SHARE = 0.2, 0.15, 0.12, 0.3
_STRAY_SHARE, _DROPPED_SHARE, _MISSPELT_SHARE = 0.15, 0.12, 0.2
_SLOT_DROPPED_SHARE, _REWORDED_SHARE, _CROSSED_SHARE = 0.12, 0.5, 0.25
_LEAST_LEFT, _LEAST_TO_CROSS, _LEAST_TO_DROP = 2, 3, 4  # words
_SHORTEST_MISSPELT = 4  # letters


def loosened(
    sample: Sample[str],
    strays: Sequence[str],
    near: Mapping[str, Sequence[str]],
    is_english: bool,
    rng: random.Random,
) -> Sample[str]:
    """`strays` are any words of the language, and `near` those that may stand for a template's own."""
    if rng.random() < _SLOT_DROPPED_SHARE:
        sample = _without_a_slot(sample, rng)
    if rng.random() < _REWORDED_SHARE:
        sample = _reworded(sample, near, rng)
    if len(sample.words) >= _LEAST_TO_DROP and rng.random() < _DROPPED_SHARE:
        sample = _with_one_dropped(sample, rng)
    if rng.random() < _MISSPELT_SHARE:
        sample = _with_one_misspelt(sample, rng)
    if strays and rng.random() < _STRAY_SHARE:
        sample = _inserted(sample, rng.choice(strays), rng.choice(_gaps(sample)))
    if is_english and rng.random() < _FILLER_SHARE:
        sample = _inserted(sample, rng.choice(_FILLERS), rng.choice(_gaps(sample)))
    if is_english and rng.random() < _OPENER_SHARE:
        sample = _inserted(sample, rng.choice(_OPENERS), 0)
    if is_english and rng.random() < _CLOSER_SHARE:
        sample = _inserted(sample, rng.choice(_CLOSERS), len(sample.words))
    if rng.random() < _SIGN_SHARE:
        sample = _inserted(sample, rng.choice("..?!"), len(sample.words))
    return sample


def _gaps(sample: Sample[str]) -> list[int]:
    nodes = sample.outline.nodes
    return [
        gap for gap in range(len(sample.words) + 1) if not any(own.start < gap < own.end for own in nodes)
    ]


def _inserted(sample: Sample[str], text: str, gap: int) -> Sample[str]:
    added = words_of(text)
    return Sample([*sample.words[:gap], *added, *sample.words[gap:]], _moved(sample.outline, gap, len(added)))


def _moved(outline: Outline, start: int, distance: int) -> Outline:
    nodes = (
        node._replace(start=node.start + distance, end=node.end + distance) if node.start >= start else node
        for node in outline.nodes
    )
    return outline._replace(nodes=tuple(nodes))


def _without_a_slot(sample: Sample[str], rng: random.Random) -> Sample[str]:
    """People leave out what a template insists on, as in "set a timer". Some words beside it go with it."""
    nodes = sample.outline.nodes
    if not nodes or any(node.value is None for node in nodes):  # or a wildcard's words would pass for strays
        return sample
    slot, gaps = rng.choice(nodes), _gaps(sample)
    start = rng.choice([gap for gap in gaps if 0 < gap <= slot.start][-2:] or [0])
    ends = [gap for gap in gaps if gap >= slot.end]
    end = rng.choice([*ends[:3], ends[-1]])
    if len(sample.words) - (end - start) < _LEAST_LEFT:
        return sample
    kept = tuple(node for node in nodes if not start <= node.start < end)
    outline = _moved(sample.outline._replace(nodes=kept), end, start - end)
    return Sample([*sample.words[:start], *sample.words[end:]], outline)


def _reworded(sample: Sample[str], near: Mapping[str, Sequence[str]], rng: random.Random) -> Sample[str]:
    words = list(sample.words)
    if free := [index for index in _outside_slots(sample) if words[index].lower() in near]:
        index = rng.choice(free)
        words[index] = rng.choice(near[words[index].lower()])
    return Sample(words, sample.outline)


def crossed(sample: Sample[str], other: Sample[str], rng: random.Random) -> Sample[str]:
    """At times with one word of another sentence, so that no one word settles the intent.

    Templates may have "add" only for more time, but "add a timer for an hour" has the shape of a new timer.
    """
    shared = [index for index in _outside_slots(sample) if index in _outside_slots(other)]
    if len(sample.words) < _LEAST_TO_CROSS or not shared or rng.random() >= _CROSSED_SHARE:
        return sample
    index = rng.choice(shared)
    return Sample([*sample.words[:index], other.words[index], *sample.words[index + 1 :]], sample.outline)


def _outside_slots(sample: Sample[str]) -> list[int]:
    inside = {index for node in sample.outline.nodes for index in range(node.start, node.end)}
    return [index for index in range(len(sample.words)) if index not in inside]


def _with_one_dropped(sample: Sample[str], rng: random.Random) -> Sample[str]:
    words, outline = sample
    index = rng.randrange(len(words))
    if any(node.start <= index < node.end for node in outline.nodes):
        return sample
    return Sample([*words[:index], *words[index + 1 :]], _moved(outline, index, -1))


def _with_one_misspelt(sample: Sample[str], rng: random.Random) -> Sample[str]:
    words = list(sample.words)
    if long := [
        index for index, word in enumerate(words) if len(word) >= _SHORTEST_MISSPELT and word.isalpha()
    ]:
        word = words[index := rng.choice(long)]
        at, letter = (
            rng.randrange(1, len(word)),
            rng.choice(string.ascii_lowercase if word.isascii() else word),
        )
        words[index] = rng.choice(
            [
                word[:at] + word[at + 1 :],
                word[:at] + letter + word[at + 1 :],
                word[:at] + rng.choice([letter, word[at]]) + word[at:],
                word[: at - 1] + word[at] + word[at - 1] + word[at + 1 :],
            ]
        )
    return Sample(words, sample.outline)
