"""Fitting the line from a network's probabilities to how often its trees are right."""

from collections.abc import Sequence

import numpy as np

from nestling.runtime.calibration import Calibration, log_odds

_USUAL = np.array([0.5, -0.5])  # slope and shift, where there is no dev data to say otherwise
_FIRMNESS = np.diag([10.0, 1.0])
_LEAST_SLOPE = 0.1  # so that surer trees always rank higher
_NEWTON_STEPS = 50


def fit_calibration(probabilities: Sequence[float], right: Sequence[float]) -> Calibration:
    """Logistic regression, drawn towards the usual line, so that a few examples cannot tip it over."""
    inputs = np.array([(log_odds(probability), 1) for probability in probabilities]).reshape(-1, 2)
    line = _USUAL.copy()
    for _ in range(_NEWTON_STEPS):
        fitted = 0.5 + 0.5 * np.tanh(inputs @ line / 2)
        gradient = inputs.T @ (fitted - right) + _FIRMNESS @ (line - _USUAL)
        step = np.linalg.solve((inputs.T * fitted * (1 - fitted)) @ inputs + _FIRMNESS, gradient)
        line -= step * min(1, 0.2 / (abs(step).max() + 1e-12))  # a full step may overshoot
        line[0] = max(line[0], _LEAST_SLOPE)
    return Calibration(round(float(line[0]), 6), round(float(line[1]), 6))
