"""Learning, on dev data, how far a finished model can be trusted."""

import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean, stdev

import numpy as np

from nestling.dataset import Example
from nestling.decoding.lexicon import key_of
from nestling.decoding.pipeline import Parse, Pipeline
from nestling.decoding.steps import Array
from nestling.runtime.trust import Calibration, Scope, Trust, log_odds
from nestling.scoring import is_right, score
from nestling.training.holdout import Split
from nestling.training.inference import trees_of

Gists = Callable[[Sequence[str]], Iterable[Array]]

ENOUGH_DEV_EXAMPLES = 500  # with fewer, chance alone moves a confidence by several points
_LEAST_FOR_SCOPE = 5
_WORTH_OF_TRAINING_TEXTS = 100  # in dev texts: they are many, but the encoder has learnt them
_MOST_TEXTS = 2000  # of the training data, whose gists describe the scope
_SHRINKAGE = 0.1  # of the gists' covariance towards a sphere, since few texts span few directions
_USUAL = np.array([0.5, -0.5])  # slope and shift, where there is no dev data to say otherwise
_FIRMNESS = np.diag([10.0, 1.0])
_LEAST_SLOPE = 0.1  # so that surer trees always rank higher
_NEWTON_STEPS = 50


@dataclass(frozen=True)
class Assessment:
    """What the dev data shows of a network."""

    exact_match: float
    bracket_f1: float
    slope: float  # these two are the calibration
    shift: float
    distances: tuple[float, float] | None  # their mean and spread for real requests, if scope can be judged


def assess(
    pipeline: Pipeline, gists_of: Gists, split: Split, parses: Sequence[Parse | None]
) -> tuple[Assessment, Scope | None]:
    """`parses` are those of the dev data, with None for each text that was refused."""
    trained_on = {example.tree.text for example in split.training}
    unseen = [
        (example, parse)
        for example, parse in zip(split.dev, parses, strict=True)
        if parse and parse.gist is not None and example.tree.text not in trained_on
    ]
    line = fit_calibration(
        [parse.tree.confidence or 0.0 for _, parse in unseen],
        [is_right(example, parse.tree) for example, parse in unseen],
    )
    real = [parse.gist for example, parse in unseen if example.tree.label not in pipeline.marked_intents]
    scope = fit_scope(pipeline, gists_of, split.training) if len(real) >= _LEAST_FOR_SCOPE else None
    distances = None
    if scope is not None:
        own = [scope.distance(gist) for gist in real if gist is not None]
        weights = len(own), _WORTH_OF_TRAINING_TEXTS
        distances = fmean((fmean(own), scope.typical), weights), fmean((stdev(own), scope.spread), weights)
    scores = score(split.dev, trees_of(parses))
    return Assessment(scores.exact_match, scores.brackets.f1, line.slope, line.shift, distances), scope


def inherited(assessment: Assessment, earlier: Trust) -> Assessment:
    """The same scores, with an earlier model's calibration and distances."""
    distances = (float(earlier.scope.typical), float(earlier.scope.spread)) if earlier.scope else None
    return replace(assessment, **vars(earlier.calibration), distances=distances)


def trust_of(assessment: Assessment, scope: Scope | None) -> Trust:
    calibration = Calibration(assessment.slope, assessment.shift)
    if scope is None or assessment.distances is None:
        return Trust(calibration)
    return Trust(calibration, Scope(scope.centre, scope.whitening, *assessment.distances))


def fit_calibration(probabilities: Sequence[float], right: Sequence[float]) -> Calibration:
    """Logistic regression, drawn towards the usual line, so that a few examples cannot tip it over."""
    inputs = np.array([(log_odds(probability), 1) for probability in probabilities]).reshape(-1, 2)
    line = _USUAL.copy()
    for _ in range(_NEWTON_STEPS):
        chances = 0.5 + 0.5 * np.tanh(inputs @ line / 2)
        gradient = inputs.T @ (chances - right) + _FIRMNESS @ (line - _USUAL)
        step = np.linalg.solve((inputs.T * chances * (1 - chances)) @ inputs + _FIRMNESS, gradient)
        line -= step * min(1, 0.2 / (abs(step).max() + 1e-12))  # a full step may overshoot
        line[0] = max(line[0], _LEAST_SLOPE)
    return Calibration(round(float(line[0]), 6), round(float(line[1]), 6))


def fit_scope(pipeline: Pipeline, gists_of: Gists, examples: Sequence[Example]) -> Scope | None:
    """Where the examples' gists lie, and how far each falls from the others."""
    real = (example.tree.text for example in examples if example.tree.label not in pipeline.marked_intents)
    texts = list({key_of(text): text for text in real}.values())  # a twin would seem to be at no distance
    if pipeline.reads_any_length or len(texts) < _LEAST_FOR_SCOPE:
        return None
    gists = np.array(list(gists_of(random.Random(0).sample(texts, min(len(texts), _MOST_TEXTS)))))
    variances, directions = np.linalg.eigh(np.cov(gists, rowvar=False, bias=True))
    variances = (1 - _SHRINKAGE) * variances + _SHRINKAGE * variances.mean() + 1e-9
    centre, whitening = gists.mean(0), directions / np.sqrt(variances)
    distances = _left_out_distances(np.square((gists - centre) @ whitening).sum(1))
    return Scope(centre, whitening.astype(np.float32), float(distances.mean()), float(distances.std()))


def _left_out_distances(squares: Array) -> Array:
    """From squared distances to all gists, each gist's `distance` to the rest (Sherman and Morrison)."""
    others = len(squares) - 1
    left_out = squares * (len(squares) / others) ** 2 / (1 - (1 - _SHRINKAGE) * squares / others)
    distances: Array = np.log(left_out + 1e-12) / 2
    return distances
