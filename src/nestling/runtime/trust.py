"""How far to trust a tree: its calibrated confidence, and whether its text is like the training texts."""

from __future__ import annotations

import math
from dataclasses import dataclass
from pathlib import Path
from statistics import NormalDist

import numpy as np

from nestling.decoding.steps import Array
from nestling.errors import OptionError
from nestling.tree import Tree

_SUREST = 1e-6  # the distance from 0 and 1 past which float32 scores say nothing


def log_odds(chance: float) -> float:
    chance = min(max(chance, _SUREST), 1 - _SUREST)
    return math.log(chance / (1 - chance))


@dataclass(frozen=True)
class Calibration:
    """A line in log-odds, from the network's probability for a tree to the chance that it is right."""

    slope: float = 1.0
    shift: float = 0.0

    def __call__(self, probability: float) -> float:
        return round(0.5 + 0.5 * math.tanh((self.slope * log_odds(probability) + self.shift) / 2), 4)


@dataclass(frozen=True, eq=False)
class Scope:
    """Where the training texts' gists lie, and how far from them real requests fall."""

    centre: Array  # [width]
    whitening: Array  # [width, width]: makes the gists' spread the same in every direction
    typical: float = 0.0  # the mean and the standard deviation of `distance` for real requests
    spread: float = 1.0

    def distance(self, gist: Array) -> float:
        """The logarithm of the Mahalanobis distance, which is about normal for real requests."""
        whitened = (gist - self.centre) @ self.whitening
        return math.log(math.sqrt(whitened @ whitened) + _SUREST)

    def threshold(self, turn_away: float) -> float:
        return self.typical - self.spread * NormalDist().inv_cdf(turn_away) if turn_away else math.inf

    def save(self, path: Path) -> None:
        np.savez(path, **vars(self))

    @classmethod
    def load(cls, path: Path) -> Scope:
        with np.load(path, allow_pickle=False) as stored:
            return cls(**{name: stored[name][()] for name in stored})


@dataclass(frozen=True)
class Trust:
    calibration: Calibration = Calibration()
    scope: Scope | None = None  # a model of entities alone has none


class Judge:
    def __init__(self, trust: Trust, marked: frozenset[str], turn_away: float) -> None:
        if not 0 <= turn_away < 1:
            raise OptionError(f"turn_away is a share of requests, from 0 to below 1; not {turn_away}")
        self._calibration, self._scope, self._marked = trust.calibration, trust.scope, marked
        self._threshold = trust.scope.threshold(turn_away) if trust.scope else math.inf

    def __call__(self, tree: Tree, gist: Array | None) -> Tree:
        """Fills in a new tree, which nobody holds yet: a copy would be checked all over again.

        `gist` is None for a text with no words, whose tree is certain.
        """
        if gist is None:
            return tree
        is_far = self._scope is not None and self._scope.distance(gist) > self._threshold
        for own in (tree, *tree.alternatives):
            object.__setattr__(own, "confidence", self._calibration(own.confidence or 0.0))
        object.__setattr__(tree, "out_of_scope", bool(is_far) or tree.label in self._marked)
        return tree
