"""The runs of words that might carry an argument, each with a score. From 1 up, it is certain."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from nestling.alignment.arguments import Argument
from nestling.calls.comparing import value_key
from nestling.calls.names import likeness, spoken
from nestling.calls.tools import DATED_TYPES, RESOLVED_TYPES
from nestling.decoding.gazetteer import folded, key_of
from nestling.values.arguments import argument_of
from nestling.values.conventions import Conventions
from nestling.values.english.times import FILLER
from nestling.values.reference import reference_time
from nestling.words import word_spans

CERTAIN, NEARLY_CERTAIN = 1.0, 0.75  # the second is a plural, or the same letters with other spaces
_FOR_EACH_WORD = 0.1  # "diet coke" is better evidence than the "coke" in it
_LEAST_LIKENESS = {"enum": 0.4, "string": 0.6}
_OF_ONE_WORD = 0.6  # what a word is worth that only begins like a word of the name, or the other way round
_WORD_FOR_WORD = 0.15  # added where each word starts as the name's does
_BESIDE_ITS_NAME = 0.04
_UNDATED = 0.5  # for a date in a row with no `now`, which cannot be checked
_LONGEST_VALUE = 10  # words
_LONGEST_FOR_LIKENESS = 8
_MOST_KEPT = 8

Run = tuple[int, int]  # first word and end word
Synonyms = Mapping[tuple[str, str], Sequence[str]]  # by parameter and value


class Candidate(NamedTuple):
    start: int
    end: int
    score: float


class Sentence:
    def __init__(self, text: str, now: datetime | None) -> None:
        self.text, self.now = text, now
        self.words = list(word_spans(text))
        self.keys = [folded(text[start:end].casefold()) for start, end in self.words]

    def runs(self, longest: int) -> Iterator[Run]:
        for start in range(len(self.words)):
            for end in range(start + 1, min(len(self.words), start + longest) + 1):
                yield start, end

    def offsets(self, start: int, end: int) -> tuple[int, int]:
        return self.words[start][0], self.words[end - 1][1]

    def text_of(self, start: int, end: int) -> str:
        return self.text[slice(*self.offsets(start, end))]

    @cached_property
    def reference_time(self) -> datetime:
        return reference_time(self.now, None)


# From what a network knows: how well each run of words would say an argument, from 0 to 1.
Evidence = Callable[[Sentence, Argument], Mapping[Run, float]]


class Finder(NamedTuple):
    synonyms: Synonyms
    conventions: Callable[[str], Conventions]  # of a parameter
    evidence: Evidence | None = None

    def candidates(self, sentence: Sentence, argument: Argument) -> list[Candidate]:
        parameter, value = argument.parameter, argument.value
        if isinstance(value, bool):
            return []
        names = [spoken(value)] * (parameter.type == "enum") + [str(value)]
        names += self.synonyms.get((parameter.name, str(value)), ())
        keys = list(dict.fromkeys(tuple(folded(key_of(name)).split()) for name in names))
        scores = dict(_literal(sentence, keys))
        if parameter.type in RESOLVED_TYPES or not isinstance(value, str):
            scores |= self._resolved(sentence, argument)
        elif not argument.is_default:
            scores = dict(_alike(sentence, keys, _LEAST_LIKENESS[parameter.type])) | scores
            if self.evidence and max(scores.values(), default=0) < NEARLY_CERTAIN:
                known = self.evidence(sentence, argument)
                for run in sorted({*known, *scores}) if known else ():
                    score = known.get(run, 0)
                    scores[run] = 0.6 * score + 0.4 * scores.get(run, 0) - 0.03 * (run[1] - run[0])
        name = spoken(parameter.name).split()
        for start, end in scores:  # of equal values, as in "2 rooms for 2 adults", that beside its name
            beside = [*sentence.keys[end : end + 1], *sentence.keys[start - 1 : start]]
            if place := next(
                (
                    place
                    for place, key in enumerate(beside, 1)
                    if any(likeness(key, own) > 0.5 for own in name)
                ),
                0,
            ):
                scores[start, end] += _BESIDE_ITS_NAME / place
        best = sorted(scores, key=lambda run: -scores[run])
        return [
            Candidate(*run, scores[run])
            for rank, run in enumerate(best)
            if rank < _MOST_KEPT or scores[run] >= CERTAIN
        ]

    def _resolved(self, sentence: Sentence, argument: Argument) -> dict[Run, float]:
        parameter, conventions = argument.parameter, self.conventions(argument.parameter.name)
        is_undated = sentence.now is None and parameter.type in ("date", "date-time")
        scores, now = {}, sentence.reference_time
        for start, end in sentence.runs(_LONGEST_VALUE):
            value = argument_of(parameter, sentence.text_of(start, end), now, conventions)
            if value is not None and (
                (is_same := value_key(value) == value_key(argument.value)) or is_undated
            ):
                scores[start, end] = (CERTAIN if is_same else _UNDATED) + (end - start) * _FOR_EACH_WORD / 2
        # A value's phrase is its longest run, less what adds nothing. Before a number, any such word does.
        is_dated = parameter.type in DATED_TYPES
        return {
            (start, end): score
            for (start, end), score in scores.items()
            if not ((start + 1, end) in scores and (not is_dated or _is_filler(sentence.keys[start])))
            and not ((start, end - 1) in scores and _is_filler(sentence.keys[end - 1]))
        }


def _is_filler(key: str) -> bool:
    return key in FILLER or not key[0].isalnum()


def _literal(sentence: Sentence, keys: Sequence[tuple[str, ...]]) -> Iterator[tuple[Run, float]]:
    for key in filter(None, keys):
        for start, word in enumerate(sentence.keys):
            if word == key[0] and tuple(sentence.keys[start : start + len(key)]) == key:
                yield (start, start + len(key)), CERTAIN + _FOR_EACH_WORD * len(key)


def _alike(sentence: Sentence, keys: Sequence[tuple[str, ...]], least: float) -> Iterator[tuple[Run, float]]:
    keys = [key for key in keys if 0 < len(key) <= _LONGEST_FOR_LIKENESS]
    for start, end in sentence.runs(max(map(len, keys), default=-1) + 1):
        words = sentence.keys[start:end]
        if (score := max(_likeness(words, key) for key in keys)) >= least:
            yield (start, end), score / (1 + _WORD_FOR_WORD + 0.01)


def _likeness(words: Sequence[str], key: Sequence[str]) -> float:
    score = max(likeness(" ".join(words), " ".join(key)), likeness("".join(words), "".join(key)))
    if len(words) == len(key) > 1 and all(
        ours[:2] == theirs[:2] for ours, theirs in zip(words, key, strict=True)
    ):
        score += _WORD_FOR_WORD
    if len(words) == 1 and any(_one_begins_the_other(words[0], word) for word in key):
        score = max(score, _OF_ONE_WORD - 0.05 * len(key))
    return score


def _one_begins_the_other(first: str, second: str) -> bool:
    return min(len(first), len(second)) >= 4 and (first.startswith(second) or second.startswith(first))
