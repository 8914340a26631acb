"""How `nestling parse` writes its results."""

import heapq
import json
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from enum import StrEnum

from nestling.cli.options import warn
from nestling.dataset import Dataset, Example, Finding, Place
from nestling.errors import NestlingError
from nestling.tree import Tree

_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}  # which JSON leaves as they are


class Form(StrEnum):
    TREE = "tree"
    TOP = "top"
    JSON = "json"
    RASA = "rasa"


def write_results(
    results: Iterable[Tree | NestlingError], source: str, form: Form, least_sure: int | None, flush: bool
) -> int:
    """Returns how many results are errors."""
    refused, keeps_places = 0, not least_sure and form is not Form.RASA

    def examples() -> Iterator[Example]:
        nonlocal refused
        for line, result in enumerate(results, 1):
            if isinstance(result, Tree):
                yield Example(result, Place(source, line))
                continue
            if keeps_places:
                refused += 1
                _print(json.dumps({"error": str(result)}), flush)
            else:
                warn(f"{Place(source, line)}: {result}")

    chosen = _least_sure(examples(), least_sure) if least_sure else examples()
    if form is Form.RASA:
        _write_rasa(chosen)
    else:
        for example in chosen:
            _write(example.tree, form, flush)
    return refused


def _least_sure(examples: Iterable[Example], count: int) -> list[Example]:
    """The most doubtful first, and each text once. It holds twice `count` at most."""
    from nestling.decoding.gazetteer import key_of

    kept: dict[str, Example] = {}

    def doubtful() -> list[tuple[str, Example]]:
        return heapq.nsmallest(count, kept.items(), key=lambda item: item[1].tree.confidence or 0.0)

    for example in examples:
        if key := key_of(example.tree.text):
            kept.setdefault(key, example)
        if len(kept) >= 2 * count:
            kept = dict(doubtful())
    return [example for _, example in doubtful()]


def _write_rasa(examples: Iterable[Example]) -> None:
    from nestling import formats
    from nestling.words import has_words

    def without_values(tree: Tree) -> Tree:  # in a training file, a value would become a synonym
        return replace(tree, value=None, children=tuple(map(without_values, tree.children)))

    kept = [replace(each, tree=without_values(each.tree)) for each in examples if has_words(each.tree.text)]
    message = "a text seems out of scope, and is written under the likeliest intent all the same"
    strays = [
        Finding("warning", message, each.place, each.tree.text) for each in kept if each.tree.out_of_scope
    ]
    text, losses = formats.write_nested_rasa(Dataset(tuple(kept)))
    for line in formats.summarise([*strays, *losses]):
        warn(line)
    for line in text.split("\n")[:-1]:
        _print(line, flush=False)


def _write(tree: Tree, form: Form, flush: bool) -> None:
    if form is not Form.TREE:
        _print(tree.to_top() if form is Form.TOP else json.dumps(tree.to_dict(), ensure_ascii=False), flush)
        return
    from rich.console import Console

    from nestling.drawing import draw_tree

    Console().print(draw_tree(tree))
    for other in tree.alternatives:
        Console().print("or", draw_tree(other))


def _print(line: str, flush: bool) -> None:
    if sys.stdout.isatty():
        from nestling.drawing import plain

        line = plain(line)
    print(line.translate(_LINE_BREAKS), flush=flush)
