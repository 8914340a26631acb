"""Cross-validation: each example is parsed by a model that was trained without it."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

from nestling.dataset import Example
from nestling.decoding.gazetteer import Gazetteer, key_of
from nestling.errors import DataError
from nestling.runtime.evaluation import predict
from nestling.runtime.manifest import digest_of
from nestling.runtime.parser import load
from nestling.scoring import Prediction
from nestling.training.job import Job
from nestling.training.progress import Reporter
from nestling.training.run import train_model


def predict_by_folds(
    job: Job, folds: int, gazetteer_of: Callable[[Sequence[Example]], Gazetteer], reporter: Reporter
) -> list[Prediction]:
    """A prediction for each real example. Each fold's model replaces the last in `job.output`."""
    trees: dict[int, Prediction] = {}
    for number, rows in enumerate(_folds(job.examples, folds), 1):
        reporter.say(f"Fold {number} of {folds}")
        left_out = set(rows)
        kept = [example for row, example in enumerate(job.examples) if row not in left_out]
        try:
            train_model(replace(job, examples=kept, gazetteer=gazetteer_of(kept)), reporter)
        except DataError as error:
            raise DataError(f"with the examples of fold {number} left out, {error}") from None
        trees.update(zip(rows, predict(load(job.output), [job.examples[row] for row in rows]), strict=True))
    return [trees[row] for row in sorted(trees)]


def _folds(examples: Sequence[Example], count: int) -> list[list[int]]:
    """Each intent is spread evenly, and copies of a text stay together."""
    copies = defaultdict(list)
    for row, example in enumerate(examples):
        if example.template is None:
            copies[key_of(example.tree.text)].append(row)
    if not copies:
        raise DataError("drawn sentences cannot test a model; give real examples beside the templates")
    if len(copies) < count:
        raise DataError(f"{count} folds need {count} different texts, and there are {len(copies)}")
    keys = sorted(copies, key=lambda key: (examples[copies[key][0]].tree.label or "", digest_of(key)))
    return [[row for key in keys[fold::count] for row in copies[key]] for fold in range(count)]
