"""Score predictions: as calls where the gold example has calls, and otherwise as trees."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any

from nestling.calls.answers import Answer, Call
from nestling.calls.comparing import same_calls, with_defaults
from nestling.calls.from_trees import calls_without_tools
from nestling.calls.tools import Tool
from nestling.dataset import Example
from nestling.errors import DataError
from nestling.scoring.of_calls import score_calls
from nestling.scoring.of_trees import score_tree, shape, spelt_as
from nestling.scoring.scores import Band, Scores, Share
from nestling.tree import Tree

Prediction = Tree | Answer | None  # None for a text that was refused

_ENDED: Any = object()


def score(gold: Iterable[Example], predictions: Iterable[Prediction]) -> Scores:
    """Score one prediction for each gold example. None, or one of another text, is invalid and wrong."""
    total = Scores()
    confidences: defaultdict[float, Share] = defaultdict(Share)  # kept apart, as each sum would copy them
    for example, prediction in zip_longest(gold, predictions, fillvalue=_ENDED):
        if example is _ENDED or prediction is _ENDED:
            ended = "gold examples" if example is _ENDED else "predictions"
            raise DataError(f"the {ended} end after {total.count}; give one prediction for each gold example")
        row = _score_row(example, prediction)
        total += row
        if not (row.out_of_scope or row.incomplete):
            for band in row.bands.values():
                confidences[band.confidence] += Share(band.right, band.total)
    return replace(total, confidences=dict(confidences))


def is_right(example: Example, prediction: Prediction) -> bool:
    if example.calls is not None:
        answer = answer_for(example, prediction)
        return answer is not None and same_calls(example.calls, answer.calls)
    tree = tree_for(example, prediction)
    return example.whole and tree is not None and shape(example.tree) == shape(tree)


def with_filled_defaults(
    gold: Sequence[Example], predictions: Sequence[Prediction], tools: Sequence[Tool]
) -> tuple[list[Example], list[Prediction]]:
    """Both sides with the tools' defaults, so that it makes no difference whether one is written out."""

    def filled(calls: Iterable[Call]) -> tuple[Call, ...]:
        return tuple(with_defaults(call, tools) for call in calls)

    return (
        [replace(example, calls=filled(example.calls)) if example.calls else example for example in gold],
        [replace(got, guess=filled(got.guess)) if isinstance(got, Answer) else got for got in predictions],
    )


def tree_for(example: Example, prediction: Prediction) -> Tree | None:
    """The predicted tree, or None if it is of another text."""
    tree = prediction.tree if isinstance(prediction, Answer) else prediction
    return spelt_as(example.tree, tree) if tree is not None and tree.text == example.tree.text else None


def answer_for(example: Example, prediction: Prediction) -> Answer | None:
    """The predicted calls, or None if they are of another text."""
    if prediction is None or prediction.text != example.tree.text:
        return None
    return Answer(prediction, calls_without_tools(prediction)) if isinstance(prediction, Tree) else prediction


def _score_row(example: Example, prediction: Prediction) -> Scores:
    exact, tree = Share(int(is_right(example, prediction)), 1), tree_for(example, prediction)
    if example.calls is None:
        row = score_tree(example.tree, tree, exact)
    else:
        row = score_calls(example.calls, answer_for(example, prediction), exact)
    confidence = None if tree is None else tree.confidence
    return replace(
        row,
        valid=Share(int(tree is not None), 1),
        bands={} if confidence is None else {min(9, int(confidence * 10)): Band(exact.right, 1, confidence)},
        out_of_scope=int(tree is not None and tree.out_of_scope),
    )
