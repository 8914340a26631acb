"""Compare a predicted tree with a gold one, node by node."""

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import replace

from nestling.calls.comparing import value_key
from nestling.scoring.matching import match, match_each, match_names
from nestling.scoring.scores import Matches, Scores, Share
from nestling.tree import Label, Tree, single_intents


def spelt_as(gold: Tree, prediction: Tree) -> Tree:
    """The prediction, under the gold root's name if that joins the same intents in another order."""
    intents = set(single_intents(gold.full_label))
    is_reordered = len(intents) > 1 and intents == set(single_intents(prediction.full_label))
    return replace(prediction, label=gold.label) if is_reordered else prediction


def shape(node: Tree) -> Hashable:
    """The labels, spans and choices of a node and all below it, without confidences and values."""
    choices = value_key(node.choices) if node.choices else None
    return _bracket(node), choices, tuple(shape(child) for child in node.children)


def score_tree(gold: Tree, prediction: Tree | None, exact: Share) -> Scores:
    same_root = prediction is not None and prediction.full_label == gold.full_label
    is_nested = gold.depth > 2  # some node below the root has children
    wanted, found = _labelled(gold), _labelled(prediction)
    return Scores(
        flat=Share() if is_nested else exact,
        nested=exact if is_nested else Share(),
        intents=Share(int(same_root), 1) if gold.kind == "intent" else Share(),
        tree_labelled=match(map(shape, wanted), map(shape, found)),
        nested_slots=match(map(_bracket, _nested_slots(gold)), map(_bracket, _nested_slots(prediction))),
        labels=_match_by_label(wanted, found),
        single_intents=match_names(
            single_intents(gold.full_label), single_intents(prediction.full_label) if prediction else ()
        ),
    )


def _bracket(node: Tree) -> tuple[Label, int, int]:
    return node.full_label, node.start, node.end


def _labelled(tree: Tree | None) -> list[Tree]:
    return [] if tree is None else [node for node in tree.walk() if node.label is not None]


def _nested_slots(node: Tree | None, in_slot: bool = False) -> Iterator[Tree]:
    """The slots that lie inside another slot or hold one, whatever intents lie between."""
    if node is None:
        return
    is_slot = node.kind == "slot"
    below = [slot for child in node.children for slot in _nested_slots(child, in_slot or is_slot)]
    if is_slot and (in_slot or below):
        yield node
    yield from below


def _match_by_label(wanted: list[Tree], found: list[Tree]) -> dict[Label, Matches]:
    gold, predicted = Counter(map(_bracket, wanted)), Counter(map(_bracket, found))
    sides = (gold & predicted, gold, predicted)
    return match_each(*(Counter(label for label, _, _ in side.elements()) for side in sides))
