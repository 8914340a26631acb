"""What the dev data shows of a finished model: its scores, its calibration and its scope."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean, stdev

from nestling.decoding.chart import is_crf
from nestling.decoding.pipeline import Parse, Pipeline
from nestling.runtime.calibration import Calibration
from nestling.runtime.scope import Scope
from nestling.scoring import is_right, score
from nestling.training.calibration.out_of_scope import (
    LEAST_FOR_SCOPE,
    EmbedTexts,
    fit_scope,
    limits_without_real_requests,
)
from nestling.training.calibration.platt_scaling import fit_calibration, sharpness_of
from nestling.training.data.splits import Split
from nestling.training.networks.base import Network
from nestling.training.networks.inference import parse_all, predictions_of
from nestling.training.networks.warm_start import WarmStart

ENOUGH_DEV_EXAMPLES = 500  # with fewer, sampling noise alone moves a confidence by several points
TEXTS_FOR_SHARPNESS = 150
_LEAST_REAL_BESIDE_DRAWN = 50  # dev texts, for them alone to set the scope's threshold
_WORTH_OF_TRAINING_TEXTS = 100  # in dev texts: they are many, but the encoder has learnt them


@dataclass(frozen=True)
class Assessment:
    """What the dev data shows of a network."""

    exact_match: float
    bracket_f1: float
    slope: float  # these two are the calibration
    shift: float
    distances: tuple[float, ...] | None  # the limits of a `Scope`, if scope can be judged
    version: int = 1  # of the calibration; a checkpoint of the first release does not name it
    sharpness: float | None = None

    @property
    def calibration(self) -> Calibration:
        return Calibration(self.slope, self.shift, self.version)

    def for_sharpness(self, sharpness: float | None) -> "Assessment":
        """For the same network after more training, which has made it surer of everything."""
        if sharpness is None or self.sharpness is None:
            return self
        return replace(self, slope=round(self.slope * self.sharpness / sharpness, 6), sharpness=sharpness)

    def placed(self, scope: Scope | None) -> Scope | None:
        """The detector, set to the distances of real requests."""
        if scope is None or self.distances is None:
            return None
        return scope.with_limits(*self.distances)


def measure_sharpness(network: Network, pipeline: Pipeline, split: Split) -> float | None:
    if not is_crf(pipeline.settings) or pipeline.reads_any_length:
        return None
    sample = split.training[:: max(1, len(split.training) // TEXTS_FOR_SHARPNESS)]
    trees = parse_all(network, pipeline, [example.tree.text for example in sample])
    return sharpness_of([tree.confidence or 0.0 for tree in trees if tree])


def assess(
    pipeline: Pipeline,
    embed_texts: EmbedTexts,
    split: Split,
    parses: Sequence[Parse | None],
    sharpness: float | None,
) -> tuple[Assessment, Scope | None]:
    """`parses` are those of the dev data, with None for each text that was refused."""
    trained_on = {example.tree.text for example in split.training}
    predictions = predictions_of(pipeline, split.dev, parses)
    unseen = [
        (example, prediction, parse.embedding)
        for example, prediction, parse in zip(split.dev, predictions, parses, strict=True)
        if prediction
        and parse
        and parse.embedding is not None
        and example.tree.text not in trained_on
        and example.template is None
    ]
    line = fit_calibration(
        [prediction.confidence or 0.0 for _, prediction, _ in unseen],
        [is_right(example, prediction) for example, prediction, _ in unseen],
        sharpness,
        of_calls=bool(pipeline.schema.tools),
    )
    real = [
        embedding for example, _, embedding in unseen if example.tree.label not in pipeline.marked_intents
    ]
    drawn = sum(example.template is not None for example in split.training)
    scope = (
        fit_scope(pipeline, embed_texts, split.training) if drawn or len(real) >= LEAST_FOR_SCOPE else None
    )
    distances: tuple[float, ...] | None = None
    if scope is not None and drawn and len(real) < _LEAST_REAL_BESIDE_DRAWN:
        distances = limits_without_real_requests(scope, pipeline, embed_texts)
    elif scope is not None:
        own = [scope.distance(embedding) for embedding in real]
        weights = len(own), 0 if drawn else _WORTH_OF_TRAINING_TEXTS
        distances = fmean((fmean(own), scope.typical), weights), fmean((stdev(own), scope.spread), weights)
    scores = score(split.dev, predictions)
    return Assessment(
        scores.exact_match, scores.brackets.f1, line.slope, line.shift, distances, line.version, sharpness
    ), scope


def inherited(assessment: Assessment, warm_start: WarmStart) -> Assessment:
    """The same scores, with an earlier model's calibration and distances.

    Those of format 1 were measured along all directions, which moves them by under a tenth of their spread.
    """
    scope = warm_start.scope
    limits = (scope.typical, scope.spread, scope.least_intent_probability) if scope else ()
    distances = limits or None
    return replace(assessment, **vars(warm_start.manifest.calibration), distances=distances)
