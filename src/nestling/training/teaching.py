"""Examples that a teacher has labelled: users' messages, and variations of their examples."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from nestling.dataset import Example, Place
from nestling.decoding.lexicon import key_of
from nestling.decoding.pipeline import Pipeline
from nestling.errors import DataError
from nestling.runtime.parser import Parser, parse_or_refuse, pipeline_of
from nestling.training.course import samples_of
from nestling.training.progress import Reporter
from nestling.tree import Tree

Faults = dict[str, list[Place]]  # the texts that are left out, by the reason

_TAUGHT_FOR_EACH = 4  # the user's own examples are repeated, so that they make up a fifth of an epoch


def unseen(messages: Mapping[Place, str], known: Iterable[str]) -> dict[Place, str]:
    """Each message once, less those that are known already: a dev text must not be trained on."""
    keys, kept = {"", *map(key_of, known)}, {}
    for place, text in messages.items():
        if (key := key_of(text)) not in keys:
            keys.add(key)
            kept[place] = text
    return kept


def check_teacher(teacher: Parser, student: Pipeline) -> None:
    known = pipeline_of(teacher).schema.index
    if missing := [str(label) for label in student.schema.labels if label not in known]:
        raise DataError(
            f"the teacher does not know {', '.join(missing[:5])}{' and more' * (len(missing) > 5)}, and "
            "would teach the model to miss such labels; train the teacher on this data first"
        )


def label(
    teacher: Parser, student: Pipeline, texts: Mapping[Place, str], reporter: Reporter
) -> tuple[list[Example], Faults]:
    """The teacher's trees, as far as they are in scope and the student can learn them."""
    taught, faults = [], defaultdict(list)
    with reporter.bar("Labelling", 0, len(texts)):
        for place, tree in zip(texts, parse_or_refuse(teacher, texts.values()), strict=True):
            if fault := _fault(tree, student):
                faults[fault].append(place)
            elif isinstance(tree, Tree):
                taught.append(Example(tree, place))
            reporter.advance()
    return taught, faults


def label_messages(
    teacher: Parser, student: Pipeline, messages: Mapping[Place, str], reporter: Reporter
) -> list[Example]:
    """Like `label`, and tells the user of those that are left out."""
    taught, faults = label(teacher, student, messages, reporter)
    for fault, places in faults.items():
        message = "%s: an unlabelled text is left out, since %s (%s in all)"
        logging.getLogger("nestling").warning(message, places[0], fault, f"{len(places):,}")
    if not taught:
        raise DataError("every unlabelled text is left out; give messages like those in the examples")
    return taught


def mixed(own: Sequence[Example], taught: Sequence[Example]) -> list[Example]:
    return [*own] * max(1, round(len(taught) / _TAUGHT_FOR_EACH / len(own))) + [*taught]


def _fault(tree: Tree | str, student: Pipeline) -> str | None:
    if isinstance(tree, str):
        return "it is too long for the teacher"
    if any(node.full_label not in student.schema.index for node in tree.walk()):
        return "the teacher gave it a label that no example has"
    if tree.out_of_scope and tree.label not in student.marked_intents:
        return "the teacher calls it out of scope"
    try:
        samples_of([Example(tree, Place("text"))], student)
    except DataError:
        return "it is too long for this model"
    return None
