"""Out-of-scope detection: the Mahalanobis distance of a sentence embedding from the training texts'."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from statistics import NormalDist

import numpy as np

from nestling.decoding.steps import Array


@dataclass(frozen=True, eq=False)
class Scope:
    """Where the training texts' embeddings lie, and how far from them real requests fall.

    The precision matrix is a multiple of the identity, less a part for each principal direction, as in
    probabilistic PCA. Format 1 has the multiple 0, and a `whitening` that holds all the directions.
    """

    centre: Array  # [width]
    whitening: Array  # [width, directions]; stored under the name of format 1
    typical: float = 0.0  # the mean and the standard deviation of `distance` for real requests
    spread: float = 1.0
    least_intent_probability: float = 0.0  # a text is also turned away if no intent is this likely
    residual_precision: float = 0.0  # that multiple

    def distance(self, embedding: Array) -> float:
        """The logarithm of the Mahalanobis distance, which is about normal for real requests."""
        along, (linear, constant) = embedding.dot(self.whitening), self._terms_of_centre
        square = self.residual_precision * embedding.dot(embedding).item() - along.dot(along).item()
        square += embedding.dot(linear).item() + constant
        return math.log(math.sqrt(abs(square)) + 1e-6)  # in format 1 the sign is the other way

    @cached_property
    def _terms_of_centre(self) -> tuple[Array, float]:
        """Multiplied out, the square needs only `dot`, which starts far faster than NumPy's subtraction."""
        centre = self.centre.astype(np.float64)
        weighted = self.residual_precision * centre - self.whitening @ (centre @ self.whitening)
        return (-2 * weighted).astype(np.float32), float(centre @ weighted)

    def with_limits(self, typical: float, spread: float, least_intent_probability: float = 0.0) -> Scope:
        return replace(
            self, typical=typical, spread=spread, least_intent_probability=least_intent_probability
        )

    def threshold(self, turn_away: float) -> float:
        return self.typical - self.spread * NormalDist().inv_cdf(turn_away) if turn_away else math.inf

    def save(self, path: Path) -> None:
        np.savez(path, **vars(self))

    @classmethod
    def load(cls, path: Path) -> Scope:
        with np.load(path, allow_pickle=False) as stored:
            return cls(**{name: own if own.ndim else own.item() for name, own in stored.items()})
