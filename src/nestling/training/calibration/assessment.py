"""What the dev data shows of a finished model: its scores, its calibration and its scope."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean, stdev

from nestling.decoding.pipeline import Parse, Pipeline
from nestling.runtime.calibration import Calibration
from nestling.runtime.scope import Scope
from nestling.scoring import is_right, score
from nestling.training.calibration.out_of_scope import LEAST_FOR_SCOPE, EmbedTexts, fit_scope
from nestling.training.calibration.platt_scaling import fit_calibration
from nestling.training.data.splits import Split
from nestling.training.networks.inference import trees_of
from nestling.training.networks.warm_start import WarmStart

ENOUGH_DEV_EXAMPLES = 500  # with fewer, sampling noise alone moves a confidence by several points
_WORTH_OF_TRAINING_TEXTS = 100  # in dev texts: they are many, but the encoder has learnt them


@dataclass(frozen=True)
class Assessment:
    """What the dev data shows of a network."""

    exact_match: float
    bracket_f1: float
    slope: float  # these two are the calibration
    shift: float
    distances: tuple[float, float] | None  # their mean and spread for real requests, if scope can be judged

    @property
    def calibration(self) -> Calibration:
        return Calibration(self.slope, self.shift)

    def placed(self, scope: Scope | None) -> Scope | None:
        """The detector, set to the distances of real requests."""
        if scope is None or self.distances is None:
            return None
        return Scope(scope.centre, scope.whitening, *self.distances)


def assess(
    pipeline: Pipeline, embed_texts: EmbedTexts, split: Split, parses: Sequence[Parse | None]
) -> tuple[Assessment, Scope | None]:
    """`parses` are those of the dev data, with None for each text that was refused."""
    trained_on = {example.tree.text for example in split.training}
    unseen = [
        (example, parse)
        for example, parse in zip(split.dev, parses, strict=True)
        if parse and parse.embedding is not None and example.tree.text not in trained_on
    ]
    line = fit_calibration(
        [parse.tree.confidence or 0.0 for _, parse in unseen],
        [is_right(example, parse.tree) for example, parse in unseen],
    )
    real = [parse.embedding for example, parse in unseen if example.tree.label not in pipeline.marked_intents]
    scope = fit_scope(pipeline, embed_texts, split.training) if len(real) >= LEAST_FOR_SCOPE else None
    distances = None
    if scope is not None:
        own = [scope.distance(embedding) for embedding in real if embedding is not None]
        weights = len(own), _WORTH_OF_TRAINING_TEXTS
        distances = fmean((fmean(own), scope.typical), weights), fmean((stdev(own), scope.spread), weights)
    scores = score(split.dev, trees_of(parses))
    return Assessment(scores.exact_match, scores.brackets.f1, line.slope, line.shift, distances), scope


def inherited(assessment: Assessment, warm_start: WarmStart) -> Assessment:
    """The same scores, with an earlier model's calibration and distances."""
    scope = warm_start.scope
    distances = (float(scope.typical), float(scope.spread)) if scope else None
    return replace(assessment, **vars(warm_start.manifest.calibration), distances=distances)
