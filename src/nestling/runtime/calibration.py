"""Calibrated confidence."""

from __future__ import annotations

import math
from dataclasses import dataclass

from nestling.tree import rounded

_SUREST = 1e-6  # the distance from 0 and 1 past which float32 scores say nothing
_CEILING = 3  # times the probability: a line fitted to best trees says too much for very unlikely ones


def log_odds(probability: float) -> float:
    probability = min(max(probability, _SUREST), 1 - _SUREST)
    return math.log(probability / (1 - probability))


@dataclass(frozen=True)
class Calibration:
    """Platt scaling: a line in log-odds, from a tree's probability to how often it is right."""

    slope: float = 1.0
    shift: float = 0.0
    version: int = 2  # the first was fitted to each span's own probabilities, and had no ceiling

    def __call__(self, probability: float) -> float:
        confidence = 0.5 + 0.5 * math.tanh((self.slope * log_odds(probability) + self.shift) / 2)
        return rounded(confidence if self.version == 1 else min(confidence, _CEILING * probability))
