"""Fitting the out-of-scope detector to the training texts' sentence embeddings."""

import random
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from importlib.resources import files
from statistics import fmean, pstdev

import numpy as np

from nestling.dataset import Example
from nestling.decoding.gazetteer import key_of
from nestling.decoding.pipeline import Pipeline
from nestling.decoding.steps import Array
from nestling.errors import TextTooLongError, or_refusal
from nestling.runtime.scope import Scope
from nestling.settings.fields import ScopeSettings
from nestling.templates.grammar import Template

EmbedTexts = Callable[[Sequence[str]], Iterable[Array]]

LEAST_FOR_SCOPE = 5
MOST_TEXTS_FOR_SCOPE = 2000  # of the training data, whose embeddings describe the scope
_OFF_TOPIC_LET_IN, _MOST_DRAWN_TURNED_AWAY = 0.03, 0.005
_LEAST_INTENT_PROBABILITY = 0.55  # clearly likelier than all the others together
_DIRECTIONS = 96  # they tell other subjects apart as well as all do, and are far quicker to read
_FOLDS = 10
_SHRINKAGE = 0.1  # of the embeddings' covariance towards a sphere, since few texts span few directions


def fit_scope(pipeline: Pipeline, embed_texts: EmbedTexts, examples: Sequence[Example]) -> Scope | None:
    """Where the examples' embeddings lie, and how far each falls from the others."""
    real = (example for example in examples if example.tree.label not in pipeline.marked_intents)
    distinct = list({key_of(own.tree.text): own for own in real}.values())  # a twin would be at no distance
    if pipeline.reads_any_length or len(distinct) < LEAST_FOR_SCOPE:
        return None
    embeddings = np.array(list(embed_texts(_sample_of(distinct))))
    distances = []
    for fold in range(min(_FOLDS, len(embeddings))):
        others = _principal_directions(np.delete(embeddings, slice(fold, None, _FOLDS), 0))
        distances += [others.distance(embedding) for embedding in embeddings[fold::_FOLDS]]
    return _principal_directions(embeddings).with_limits(fmean(distances), pstdev(distances))


def _principal_directions(embeddings: Array) -> Scope:
    variances, directions = np.linalg.eigh(np.cov(embeddings, rowvar=False, bias=True))
    variances = (1 - _SHRINKAGE) * variances + _SHRINKAGE * variances.mean() + 1e-9
    minor = max(1, len(variances) - _DIRECTIONS)
    residual = float(1 / variances[:minor].mean())
    parts = directions[:, minor:] * np.sqrt(np.maximum(0, residual - 1 / variances[minor:]))
    return Scope(embeddings.mean(0), parts.astype(np.float32), residual_precision=residual)


def _sample_of(examples: Sequence[Example]) -> list[str]:
    """At random, but even over templates: one that is missed would have its own sentences turned away."""
    counts: Counter[Template | None] = Counter()

    def turn(example: Example) -> int:
        counts[example.template] += example.template is not None
        return counts[example.template]

    shuffled = random.Random(0).sample(examples, len(examples))
    return [example.tree.text for example in sorted(shuffled, key=turn)[:MOST_TEXTS_FOR_SCOPE]]


def limits_without_real_requests(
    scope: Scope, pipeline: Pipeline, embed_texts: EmbedTexts
) -> tuple[float, float, float]:
    """The limits of a `Scope`, for a model that has seen only drawn requests.

    Those lie so close together that a threshold set on them turns most real speech away. So it is set from
    the other side, to let in a small share of everyday sentences on other subjects. It then also lets
    in wordings of which the templates teach nothing, and these are known by an unsure intent.
    """
    lines = files(__package__).joinpath("off_topic.txt").read_text("utf-8").splitlines()
    texts = [line for line in lines if not isinstance(or_refusal(pipeline.cut, line), TextTooLongError)]
    distances = [scope.distance(embedding) for embedding in embed_texts(texts)]
    usual = scope.threshold(ScopeSettings.turn_away)
    least = scope.threshold(_MOST_DRAWN_TURNED_AWAY)
    threshold = max(least, float(np.quantile(distances or [usual], _OFF_TOPIC_LET_IN)))
    spread = scope.spread * (threshold - scope.typical) / (usual - scope.typical or 1)
    return scope.typical, spread, _LEAST_INTENT_PROBABILITY
