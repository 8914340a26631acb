"""Parsing gold examples, in order to score them."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from nestling.calls.answers import Answer
from nestling.calls.comparing import array_paths, same_calls, with_arrays
from nestling.dataset import Example
from nestling.decoding.options import ParseOptions
from nestling.errors import TextTooLongError
from nestling.runtime.model import rough_length
from nestling.runtime.parser import Parser, model_of
from nestling.runtime.pools import in_blocks
from nestling.schema import Schema
from nestling.scoring import Prediction
from nestling.tree import Label, Tree

_log = logging.getLogger("nestling")


def predict(parser: Parser, gold: Sequence[Example], threads: int | None = None) -> list[Prediction]:
    """The tree of each raw text, or its answer where the example has calls; None where it is refused."""
    model = model_of(parser)

    def prediction(example: Example, tree: Tree) -> Tree | Answer:
        if example.calls is None:
            return as_far_as_given(tree, example, model.pipeline.schema)
        answer = model.answer(tree)
        if model.pipeline.schema.tools or same_calls(example.calls, answer.guess):
            return answer
        arrays = array_paths(example.calls)  # a model of trees cannot tell one value from an array of one
        return replace(answer, guess=tuple(with_arrays(call, arrays) for call in answer.guess))

    def attempt(block: list[Example]) -> list[Tree | Answer | TextTooLongError]:
        trees = [
            tree
            for (now, *_), examples in groupby(block, lambda own: (own.now, own.now and own.now.tzinfo))
            for tree in model.parse_block([own.tree.text for own in examples], ParseOptions(now=now))
        ]
        return [
            tree if isinstance(tree, TextTooLongError) else prediction(example, tree)
            for example, tree in zip(block, trees, strict=True)
        ]

    length_of = (lambda example: rough_length(example.tree.text)) if model.graphs.takes_batches else None
    results = list(in_blocks(attempt, gold, threads, length_of))
    refused = [
        (example, why)
        for example, why in zip(gold, results, strict=True)
        if isinstance(why, TextTooLongError)
    ]
    if refused:
        example, why = refused[0]
        _log.warning("%s: %s. Refused texts count as misses (%d in all)", example.place, why, len(refused))
    return [None if isinstance(result, TextTooLongError) else result for result in results]


def as_far_as_given(tree: Tree, gold: Example, schema: Schema) -> Tree:
    """Without the choices that templates taught, if the gold is from a file that gives none."""
    if schema.tools or gold.template or not schema.choices or any(node.choices for node in gold.tree.walk()):
        return tree
    return _without_choices(tree)


def _without_choices(node: Tree) -> Tree:
    return replace(node, choices={}, children=tuple(map(_without_choices, node.children)))


def warn_of_unknown_labels(parser: Parser, gold: Sequence[Example]) -> None:
    known = model_of(parser).pipeline.schema
    unknown = [
        (example.place, label)
        for example in gold
        if (label := next((label for label in _labels(example) if not known.knows(label)), None))
    ]
    if unknown:
        message = "%s: the model does not know %s. Examples with such a label must be misses (%d of %d)"
        _log.warning(message, *unknown[0], len(unknown), len(gold))


def _labels(example: Example) -> Iterator[Label]:
    if example.calls is None:
        return (node.full_label for node in example.tree.walk())
    return (Label("intent", call.name) for call in example.calls)
