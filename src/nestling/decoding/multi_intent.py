"""Several intents on one text: each is chosen on its own, and the root's label is their joined names."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations

from nestling.decoding.choosing import pooled
from nestling.decoding.options import ParseOptions
from nestling.decoding.steps import Array, Words
from nestling.outline import Outline
from nestling.schema import Schema
from nestling.tree import NO_INTENT, Label, Tree, single_intents

_RANKED = 10
_DOUBTFUL, _MOST_CHANGED = 10, 3  # other sets differ from the best in so many of its least sure intents


class IntentSets:
    def __init__(self, schema: Schema) -> None:
        self.names: tuple[str, ...] = schema.choices[0].options
        self._index = {name: index for index, name in enumerate(self.names)}
        self._may_be_empty = NO_INTENT in schema.combinations
        self._spellings = {self._members(label): label for label in reversed(schema.combinations)}

    def choose(
        self,
        outline: Outline,
        words: Words,
        scores: Array,
        options: ParseOptions,
        tree_of: Callable[[Outline], Tree],
    ) -> tuple[Tree, list[tuple[str, float]]]:
        """The tree under its likeliest intents, with its alternatives; and the ranking of the roots."""
        end = 1 + sum(map(len, words))
        logits = pooled(scores, (1, 1, end, end), slice(None))
        count = 2 + options.alternatives if options.alternatives else 1
        best, *others = ranked = self._ranked(
            logits, options.intents, max(count, _RANKED * options.with_ranking)
        )
        tree, *alternatives = (
            tree_of(outline._replace(root=root, confidence=(outline.confidence or 0.0) * probability))
            for root, probability in [
                best,
                *[own for own in others if own[0] != NO_INTENT][: options.alternatives],
            ]
        )
        tree = replace(tree, intents=self._each(logits, best[0]), alternatives=tuple(alternatives))
        return tree, [(root.name, round(probability, 4)) for root, probability in ranked if root.name]

    def _each(self, logits: Sequence[float], root: Label) -> dict[str, float]:
        """The probability of each of the root's intents, and of any other that has 1%."""
        scale = 1 / -math.expm1(-_log_total(logits)) if not self._may_be_empty else 1
        scores = {
            name: min(1.0, scale / (1 + math.exp(-own))) for name, own in zip(self.names, logits, strict=True)
        }
        chosen, likeliest = single_intents(root), sorted(scores, key=lambda name: -scores[name])
        return {name: round(scores[name], 4) for name in likeliest if name in chosen or scores[name] >= 0.01}

    def _ranked(
        self, logits: Sequence[float], allowed: Sequence[str] | None, count: int
    ) -> list[tuple[Label, float]]:
        """The likeliest roots, with their probabilities."""
        if allowed is not None:
            labels = {self._members(label := Label("intent", name)): label for name in allowed}
        else:
            labels = dict.fromkeys(self._likely_sets(logits, count), NO_INTENT)
        total = _log_total(logits)
        total += 0 if self._may_be_empty else math.log(-math.expm1(-total))
        best = sorted(
            ((sum(logits[index] for index in own), own) for own in labels), key=lambda pair: -pair[0]
        )
        return [
            (self._label(own) if allowed is None else labels[own], min(1.0, math.exp(score - total)))
            for score, own in best[:count]
        ]

    def _likely_sets(self, logits: Sequence[float], count: int) -> list[frozenset[int]]:
        best = frozenset(index for index, logit in enumerate(logits) if logit > 0)
        if count == 1 and (best or self._may_be_empty):
            return [best]
        doubtful = sorted(range(len(logits)), key=lambda index: abs(logits[index]))[:_DOUBTFUL]
        changes = (
            own
            for size in range(_MOST_CHANGED + 1 if count > 1 else 2)
            for own in combinations(doubtful, size)
        )
        sets = [best.symmetric_difference(own) for own in changes]
        sets += [frozenset([index]) for index in range(len(logits))]
        return [own for own in sets if own or self._may_be_empty]

    def _members(self, label: Label) -> frozenset[int]:
        return frozenset(self._index[name] for name in single_intents(label))

    def _label(self, members: frozenset[int]) -> Label:
        """As the examples spell it, or else in alphabetical order."""
        joined = Label("intent", "+".join(self.names[index] for index in sorted(members)))
        return self._spellings.get(members, joined)


def _log_total(logits: Sequence[float]) -> float:
    """Of the weights of all sets, the empty one too."""
    return sum(math.log1p(math.exp(logit)) for logit in logits)
