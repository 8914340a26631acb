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
from nestling.training.holdout import Split
from nestling.training.networks.base import Encoder
from nestling.training.progress import Reporter
from nestling.training.team import Team
from nestling.training.variations import variations
from nestling.tree import Tree

_log = logging.getLogger("nestling")
_TAUGHT_FOR_EACH = 4  # the user's own examples are repeated, so that they make up a fifth of an epoch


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


class Teacher:
    def __init__(self, parser: Parser, student: Pipeline, team: Team, reporter: Reporter) -> None:
        self._parser, self._student, self._team, self._reporter = parser, student, team, reporter
        known = pipeline_of(parser).schema.index
        if missing := [str(label) for label in student.schema.labels if label not in known]:
            raise DataError(
                f"the teacher does not know {', '.join(missing[:5])}{' and more' * (len(missing) > 5)}, and "
                "would teach the model to miss such labels; train the teacher on this data first"
            )

    def label_messages(self, messages: Mapping[Place, str]) -> list[Example]:
        if not messages:
            return []
        self._reporter.say(f"Labelling {len(messages):,} new and distinct texts")
        taught, faults = self._label(messages)
        for fault, places in faults.items():
            message = "%s: an unlabelled text is left out, since %s (%s in all)"
            _log.warning(message, places[0], fault, f"{len(places):,}")
        if not taught:
            raise DataError("every unlabelled text is left out; give messages like those in the examples")
        return taught

    def label_variations(
        self, sources: Sequence[Example], dev: Sequence[Example], encoder: Encoder
    ) -> list[Example]:
        settings = self._student.settings
        if not settings.teaching.variations:
            return []
        made = enumerate(variations(sources, encoder, settings.teaching.variations, settings.seed), 1)
        texts = _unseen({Place("variation", number): text for number, text in made}, [*sources, *dev])
        self._reporter.say(f"Labelling {len(texts):,} variations of the examples")
        taught, faults = self._label(texts)
        if 2 * len(taught) < len(texts):
            fault = max(faults, key=lambda fault: len(faults[fault]))
            _log.warning("only %s variations are kept; of most others, %s", f"{len(taught):,}", fault)
        return taught

    def _label(self, texts: Mapping[Place, str]) -> tuple[list[Example], dict[str, list[Place]]]:
        """The trees that are in scope and that the student can learn; and the other texts, by the reason."""
        own, trees = self._team.share(list(texts)), {}
        with self._reporter.bar("Labelling", 0, len(own)):
            for place, tree in zip(
                own, parse_or_refuse(self._parser, map(texts.__getitem__, own)), strict=True
            ):
                trees[place] = tree
                self._reporter.advance()
        trees = {place: tree for share in self._team.gather(trees) for place, tree in share.items()}
        taught, faults = [], defaultdict(list)
        for place in texts:
            if fault := _fault(tree := trees[place], self._student):
                faults[fault].append(place)
            elif isinstance(tree, Tree):
                taught.append(Example(tree, place))
        return taught, faults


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
