"""What a prediction got wrong: the nodes or calls to point out, and which label was taken for which."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from typing import NamedTuple

from nestling.calls.answers import Answer, Call
from nestling.calls.comparing import call_key, value_key
from nestling.dataset import Example
from nestling.scoring import Prediction, answer_for, is_right, match_calls, tree_for
from nestling.tree import NO_INTENT, Label, Tree, single_intents


class Confusion(NamedTuple):
    """A cell of a confusion matrix. `NO_INTENT` stands for no node."""

    at_root: bool
    wanted: Label
    got: Label


@dataclass(frozen=True)
class Comparison:
    example: Example
    prediction: Prediction  # an answer where the example has calls, and otherwise a tree
    confusions: list[Confusion]  # right nodes too
    wrong: Sequence[Tree | Call]  # of either side
    wrong_labels: set[Label]

    @cached_property
    def is_miss(self) -> bool:
        return not is_right(self.example, self.prediction)


def compare(example: Example, prediction: Prediction) -> Comparison:
    if example.calls is None:
        return _compare_trees(example, tree_for(example, prediction))
    return _compare_calls(example, example.calls, answer_for(example, prediction))


def _compare_calls(example: Example, wanted: Sequence[Call], answer: Answer | None) -> Comparison:
    got = answer.calls if answer else ()
    confusions = list(_confused_intents((call.name for call in wanted), (call.name for call in got)))
    labels = {label for label, matches in match_calls(wanted, got).items() if matches.mistakes}
    wrong = [*_without(wanted, got), *_without(got, wanted)]
    return Comparison(example, answer, confusions, wrong, labels)


def _without(calls: Sequence[Call], others: Sequence[Call]) -> Iterator[Call]:
    unpaired = Counter(map(call_key, others))
    for call in calls:
        unpaired[key := call_key(call)] -= 1
        if unpaired[key] < 0:
            yield call


def _confused_intents(wanted: Iterable[str], got: Iterable[str]) -> Iterator[Confusion]:
    """Each intent with itself where both sides have it; the rest are paired in order."""
    left, right = (Counter(Label("intent", name) for name in side) for side in (wanted, got))
    yield from (Confusion(True, label, label) for label in (left & right).elements())
    rest = zip_longest((left - right).elements(), (right - left).elements(), fillvalue=NO_INTENT)
    yield from (Confusion(True, *pair) for pair in rest)


def _compare_trees(example: Example, prediction: Tree | None) -> Comparison:
    """Pair the roots, and the nodes below them that have the same span and kind."""
    gold = example.tree
    wanted, got = list(gold.walk()), list(prediction.walk()) if prediction else []
    pairs = [(gold, prediction), *_pair(wanted[1:], got[1:])]
    confusions = [Confusion(left is gold, _label(left), _label(right)) for left, right in pairs]
    differing = [pair for pair in pairs if _differ(*pair)]
    if prediction and not differing:  # nodes that share a span may still be nested in another order
        differing = [pair for pair in zip(wanted, got, strict=True) if _differ(*pair)]
    wrong = [node for pair in differing for node in pair if node is not None and node.label is not None]
    labels = {node.full_label for node in wrong}
    left, right = (single_intents(_label(root)) for root in pairs[0])
    if left[1:] or right[1:]:
        confusions[:1] = _confused_intents(left, right)
        labels -= {_label(gold), _label(prediction)}
        labels |= {Label("intent", name) for name in set(left) ^ set(right)}
    confusions = [c for c in confusions if {c.wanted, c.got} != {NO_INTENT}]
    return Comparison(example, prediction, confusions, wrong, labels)


def _differ(left: Tree | None, right: Tree | None) -> bool:
    if left is None or right is None:
        return True
    return left.full_label != right.full_label or value_key(left.choices) != value_key(right.choices)


def _pair(wanted: list[Tree], got: list[Tree]) -> list[tuple[Tree | None, Tree | None]]:
    free = defaultdict(list)
    for node in got:
        free[node.kind, node.start, node.end].append(node)
    pairs: list[tuple[Tree | None, Tree | None]] = []
    unmatched = []
    for node in wanted:
        rivals = free[node.kind, node.start, node.end]
        labels = [rival.full_label for rival in rivals]
        if node.full_label in labels:
            pairs.append((node, rivals.pop(labels.index(node.full_label))))
        else:
            unmatched.append((node, rivals))
    pairs += [(node, rivals.pop(0) if rivals else None) for node, rivals in unmatched]
    return pairs + [(None, node) for rivals in free.values() for node in rivals]


def _label(node: Tree | None) -> Label:
    return NO_INTENT if node is None else node.full_label
