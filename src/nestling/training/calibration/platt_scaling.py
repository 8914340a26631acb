"""Fitting the line from a network's probabilities to how often its trees are right.

A few dozen dev examples cannot place that line, so it is drawn towards the usual one. For a CRF, that is
nearly the same on every data set tried, once the log-odds are divided by their median on the training texts:
the better a network knows those by heart, the less its certainty means.
"""

import math
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

import numpy as np

from nestling.decoding.steps import Array
from nestling.runtime.calibration import Calibration, log_odds

_LEAST_SLOPE = 0.25  # so that confidence always rises, and reaches down to 0
_LEAST_SHARPNESS = 3.4  # at which the usual slope is 1
_HEIGHT, _HEIGHT_FOR_CALLS = 0.5, 1.5  # many trees give the same calls, so calls are right more often
_ODDS_OF_UNUSUAL_DATA = 0.1
_NEWTON_STEPS = 50


class _Prior(NamedTuple):
    """A Gaussian over the line's slope, and its height at `pivot`."""

    pivot: float
    mean: tuple[float, float]
    precision: tuple[float, float]


def sharpness_of(probabilities: Sequence[float]) -> float:
    """Of a network, from its probabilities for its own training texts."""
    return max(_LEAST_SHARPNESS, median(map(log_odds, probabilities)))


def fit_calibration(
    probabilities: Sequence[float],
    right: Sequence[float],
    sharpness: float | None = None,
    of_calls: bool = False,
) -> Calibration:
    """Logistic regression. With a CRF's `sharpness`, it keeps near the usual line unless the data objects."""
    odds, outcomes = np.array([log_odds(own) for own in probabilities]), np.array(right, float)
    if sharpness is None:
        return _fit(odds, outcomes, _Prior(0, (0.5, -0.5), (10, 1)))[1]
    height = _HEIGHT_FOR_CALLS if of_calls else _HEIGHT
    firm = _Prior(0.4 * sharpness, (_LEAST_SHARPNESS / sharpness, height), (1.6 * sharpness**2, 15))
    usual, unusual = _fit(odds, outcomes, firm), _fit(odds, outcomes, firm._replace(precision=(10, 0.5)))
    return usual[1] if usual[0] >= unusual[0] + math.log(_ODDS_OF_UNUSUAL_DATA) else unusual[1]


def _fit(odds: Array, right: Array, prior: _Prior) -> tuple[float, Calibration]:
    """The log of the evidence for this prior, by Laplace's approximation; and the likeliest line."""
    inputs = np.stack([odds - prior.pivot, np.ones_like(odds)], 1)
    line, precision = np.array(prior.mean, float), np.diag(prior.precision)
    for _ in range(_NEWTON_STEPS):
        fitted = 0.5 + 0.5 * np.tanh(inputs @ line / 2)
        gradient = inputs.T @ (fitted - right) + precision @ (line - prior.mean)
        curvature = (inputs.T * fitted * (1 - fitted)) @ inputs + precision
        step = np.linalg.solve(curvature, gradient)
        if line[0] <= _LEAST_SLOPE and step[0] > 0:
            step = np.array([0, gradient[1] / curvature[1, 1]])
        line -= step * min(1, 0.2 / (abs(step).max() + 1e-12))  # a full step may overshoot
        line[0] = max(line[0], _LEAST_SLOPE)
    misfit = np.logaddexp(0, (1 - 2 * right) * (inputs @ line)).sum()
    misfit += (line - prior.mean) @ precision @ (line - prior.mean) / 2
    evidence = -misfit - math.log(np.linalg.det(curvature) / np.linalg.det(precision)) / 2
    slope, height = line.tolist()
    return float(evidence), Calibration(round(slope, 6), round(height - slope * prior.pivot, 6))
