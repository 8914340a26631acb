"""Calibrated confidence."""

from __future__ import annotations

import math
from dataclasses import dataclass

_SUREST = 1e-6  # the distance from 0 and 1 past which float32 scores say nothing


def log_odds(probability: float) -> float:
    probability = min(max(probability, _SUREST), 1 - _SUREST)
    return math.log(probability / (1 - probability))


@dataclass(frozen=True)
class Calibration:
    """Platt scaling: a line in log-odds, from a tree's probability to how often it is right."""

    slope: float = 1.0
    shift: float = 0.0

    def __call__(self, probability: float) -> float:
        return round(0.5 + 0.5 * math.tanh((self.slope * log_odds(probability) + self.shift) / 2), 4)
