"""Pseudo-labels: a teacher's trees for users' messages, and for augmented copies of their examples."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from nestling.choices import ANY_INTENTS
from nestling.dataset import Example, Place
from nestling.decoding.gazetteer import key_of
from nestling.decoding.pipeline import Pipeline
from nestling.errors import DataError, TextTooLongError
from nestling.runtime.model import Model, open_model
from nestling.scoring import is_right
from nestling.training.data.samples import samples_of
from nestling.training.data.splits import Split
from nestling.training.distillation.augmented_texts import augmented_texts
from nestling.training.job import Job
from nestling.training.loop.budget import Budget
from nestling.training.loop.distributed import ProcessGroup
from nestling.training.networks.base import Encoder
from nestling.training.progress import Reporter
from nestling.tree import Tree

_log = logging.getLogger("nestling")
_PSEUDO_FOR_EACH = 4  # the user's own examples are repeated, so that they make up a fifth of an epoch
_TEXTS_A_STEP, _SHARE_OF_TIME = 512, 0.2  # under a time limit, labelling stops between two steps


class PseudoLabels(NamedTuple):
    messages: Sequence[Example] = ()
    augmented: Sequence[Example] = ()


def pseudo_label(
    job: Job,
    folder: Path,
    split: Split,
    encoder: Encoder,
    student: Pipeline,
    processes: ProcessGroup,
    reporter: Reporter,
    imitates: bool,
) -> PseudoLabels:
    texts = new_messages(job.messages, split)
    teacher = _Teacher(open_model(folder), student, job.budget, processes, reporter)
    messages = teacher.label_messages(texts)
    if imitates:
        if job.teacher:
            teacher.warn_of_misses(split.training)
        return PseudoLabels(messages)
    return PseudoLabels(messages, teacher.label_augmented([*split.training, *messages], split.dev, encoder))


def new_messages(messages: Mapping[Place, str], split: Split) -> dict[Place, str]:
    new = _unseen(messages, [*split.training, *split.dev])
    if messages and not new:
        raise DataError("no unlabelled text is new: each is blank, or is an example already")
    return new


def _unseen(messages: Mapping[Place, str], known: Iterable[Example]) -> dict[Place, str]:
    """Each message once, less those that are known already: a dev text must not be trained on."""
    keys, kept = {"", *(key_of(example.tree.text) for example in known)}, {}
    for place, text in messages.items():
        if (key := key_of(text)) not in keys:
            keys.add(key)
            kept[place] = text
    return kept


class _Teacher:
    def __init__(
        self, model: Model, student: Pipeline, budget: Budget, processes: ProcessGroup, reporter: Reporter
    ) -> None:
        self._budget = budget
        self._model, self._student, self._processes, self._reporter = model, student, processes, reporter
        labels = {*student.schema.labels, *student.schema.combinations} - {ANY_INTENTS}
        if missing := sorted(str(label) for label in labels if not model.pipeline.schema.knows(label)):
            raise DataError(
                f"the teacher does not know {', '.join(missing[:5])}{' and more' * (len(missing) > 5)}, and "
                "would teach the model to miss such labels; train the teacher on this data first"
            )

    def label_messages(self, messages: Mapping[Place, str]) -> list[Example]:
        if not messages:
            return []
        self._reporter.say(f"Labelling {len(messages):,} new and distinct texts")
        labelled, faults = self._label(messages, "unlabelled texts")
        for fault, places in faults.items():
            message = "%s: an unlabelled text is left out, since %s (%s in all)"
            _log.warning(message, places[0], fault, f"{len(places):,}")
        if not labelled:
            raise DataError("every unlabelled text is left out; give messages like those in the examples")
        return labelled

    def warn_of_misses(self, examples: Sequence[Example]) -> None:
        trees = self._model.parse_each([example.tree.text for example in examples])
        pairs = zip(examples, trees, strict=True)
        if missed := [own for own, tree in pairs if not (isinstance(tree, Tree) and is_right(own, tree))]:
            _log.warning(
                "%s: the teacher gets this example wrong (%s of %s in all), and the student follows it. "
                "If you have changed the examples since it was trained, leave out --teacher",
                *(missed[0].place, f"{len(missed):,}", f"{len(examples):,}"),
            )

    def label_augmented(
        self, sources: Sequence[Example], dev: Sequence[Example], encoder: Encoder
    ) -> list[Example]:
        settings = self._student.settings
        if not settings.distillation.augmented_texts:
            return []
        made = enumerate(
            augmented_texts(sources, encoder, settings.distillation.augmented_texts, settings.seed), 1
        )
        texts = _unseen({Place("augmented text", number): text for number, text in made}, [*sources, *dev])
        self._reporter.say(f"Labelling {len(texts):,} augmented copies of the examples")
        labelled, faults = self._label(texts, "augmented texts")
        if len(labelled) < sum(map(len, faults.values())):
            fault = max(faults, key=lambda fault: len(faults[fault]))
            _log.warning("only %s augmented texts are kept; of most others, %s", f"{len(labelled):,}", fault)
        return labelled

    def _label(self, texts: Mapping[Place, str], name: str) -> tuple[list[Example], dict[str, list[Place]]]:
        """The trees that are in scope and that the student can learn; and the other texts, by the reason."""
        places, processes, trees = list(texts), self._processes, {}
        starts = range(0, len(places), _TEXTS_A_STEP)
        with self._reporter.bar("Labelling", 0, len(processes.shard(places))):
            for start in self._budget.cut_short(name, starts, _SHARE_OF_TIME, processes.gather):
                own = processes.shard(places[start : start + _TEXTS_A_STEP])
                for place, tree in zip(own, self._model.parse_each([texts[at] for at in own]), strict=True):
                    trees[place] = tree
                    self._reporter.advance()
        trees = {place: tree for share in processes.gather(trees) for place, tree in share.items()}
        if len(trees) < len(places):
            _log.warning("to fit --minutes, only the first %s %s are labelled", f"{len(trees):,}", name)
        labelled, faults = [], defaultdict(list)
        for place in places[: len(trees)]:
            if fault := _fault(tree := trees[place], self._student):
                faults[fault].append(place)
            elif isinstance(tree, Tree):
                labelled.append(Example(tree, place))
        return labelled, faults


def mixed(own: Sequence[Example], labelled: Sequence[Example]) -> list[Example]:
    return [*own] * max(1, round(len(labelled) / _PSEUDO_FOR_EACH / len(own))) + [*labelled]


def _fault(tree: Tree | TextTooLongError, student: Pipeline) -> str | None:
    if isinstance(tree, TextTooLongError):
        return "it is too long for the teacher"
    if any(not student.schema.knows(node.full_label) for node in tree.walk()):
        return "the teacher gave it a label that no example has"
    if tree.out_of_scope and tree.label not in student.marked_intents:
        return "the teacher calls it out of scope"
    try:
        samples_of([Example(tree, Place("text"))], student)
    except DataError:
        return "it is too long for this model"
    return None
