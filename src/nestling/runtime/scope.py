"""Out-of-scope detection: the Mahalanobis distance of a sentence embedding from the training texts'."""

from __future__ import annotations

import math
from dataclasses import dataclass
from pathlib import Path
from statistics import NormalDist

import numpy as np

from nestling.decoding.steps import Array


@dataclass(frozen=True, eq=False)
class Scope:
    """Where the training texts' embeddings lie, and how far from them real requests fall."""

    centre: Array  # [width]
    whitening: Array  # [width, width]: makes the embeddings' spread the same in every direction
    typical: float = 0.0  # the mean and the standard deviation of `distance` for real requests
    spread: float = 1.0
    least_intent_probability: float = 0.0  # a text is also turned away if no intent is this likely

    def distance(self, embedding: Array) -> float:
        """The logarithm of the Mahalanobis distance, which is about normal for real requests."""
        whitened = (embedding - self.centre).dot(self.whitening)
        return math.log(math.sqrt(whitened.dot(whitened)) + 1e-6)

    def threshold(self, turn_away: float) -> float:
        return self.typical - self.spread * NormalDist().inv_cdf(turn_away) if turn_away else math.inf

    def save(self, path: Path) -> None:
        np.savez(path, **vars(self))

    @classmethod
    def load(cls, path: Path) -> Scope:
        with np.load(path, allow_pickle=False) as stored:
            return cls(**{name: stored[name][()] for name in stored})
