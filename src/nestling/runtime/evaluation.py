"""Parsing gold examples, in order to score them."""

import logging
from collections.abc import Sequence

from nestling.dataset import Example
from nestling.runtime.parser import Parser, model_of
from nestling.tree import Tree

_log = logging.getLogger("nestling")


def predict(parser: Parser, gold: Sequence[Example], threads: int | None = None) -> list[Tree | None]:
    """The tree of each raw text, or None where the model refuses it."""
    results = list(model_of(parser).parse_each((example.tree.text for example in gold), threads))
    refused = [
        (example, why) for example, why in zip(gold, results, strict=True) if not isinstance(why, Tree)
    ]
    if refused:
        example, why = refused[0]
        _log.warning("%s: %s. Refused texts count as misses (%d in all)", example.place, why, len(refused))
    return [result if isinstance(result, Tree) else None for result in results]


def warn_of_unknown_labels(parser: Parser, gold: Sequence[Example]) -> None:
    known = model_of(parser).pipeline.schema
    unknown = [
        (example.place, label)
        for example in gold
        if (
            label := next(
                (node.full_label for node in example.tree.walk() if not known.knows(node.full_label)), None
            )
        )
    ]
    if unknown:
        message = "%s: the model does not know %s. Examples with such a label must be misses (%d of %d)"
        _log.warning(message, *unknown[0], len(unknown), len(gold))
