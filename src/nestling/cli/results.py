"""How `nestling parse` writes its results."""

import heapq
import json
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from enum import StrEnum
from typing import NamedTuple

from nestling.calls.answers import Answer
from nestling.cli.lines import Result
from nestling.cli.messages import warn
from nestling.dataset import Dataset, Example, Finding, Place
from nestling.errors import NestlingError
from nestling.tree import Tree

_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}  # which JSON leaves as they are


class Form(StrEnum):
    TREE = "tree"
    TOP = "top"
    JSON = "json"
    RASA = "rasa"
    CALLS = "calls"


class _Parsed(NamedTuple):
    got: Tree | Answer
    place: Place

    @property
    def tree(self) -> Tree:
        return self.got.tree if isinstance(self.got, Answer) else self.got


def write_results(
    results: Iterable[Result], source: str, form: Form, least_sure: int | None, flush: bool
) -> int:
    """Returns how many results are errors."""
    refused, keeps_places = 0, not least_sure and form is not Form.RASA

    def parsed() -> Iterator[_Parsed]:
        nonlocal refused
        for line, result in enumerate(results, 1):
            if not isinstance(result, NestlingError):
                yield _Parsed(result, Place(source, line))
                continue
            if keeps_places:
                refused += 1
                _print(json.dumps({"error": str(result)}), flush)
            else:
                warn(f"{Place(source, line)}: {result}")

    chosen = _least_sure(parsed(), least_sure) if least_sure else parsed()
    if form is Form.RASA:
        _write_rasa(Example(each.tree, each.place) for each in chosen)
        return refused
    must_warn = form is Form.TOP
    for each in chosen:
        if must_warn and any(node.choices for node in each.tree.walk()):
            warn(f"{each.place}: the top form cannot hold choices, which are left out; use --to json")
            must_warn = False
        _write(each, form, flush)
    return refused


def _least_sure(results: Iterable[_Parsed], count: int) -> list[_Parsed]:
    """The most doubtful first, and each text once. It holds twice `count` at most."""
    from nestling.decoding.gazetteer import key_of

    kept: dict[str, _Parsed] = {}

    def doubtful() -> list[tuple[str, _Parsed]]:
        return heapq.nsmallest(count, kept.items(), key=lambda item: item[1].tree.confidence or 0.0)

    for each in results:
        if key := key_of(each.tree.text):
            kept.setdefault(key, each)
        if len(kept) >= 2 * count:
            kept = dict(doubtful())
    return [each for _, each in doubtful()]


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


def _write(parsed: _Parsed, form: Form, flush: bool) -> None:
    got, tree = parsed.got, parsed.tree
    if form is not Form.TREE:
        _print(tree.to_top() if form is Form.TOP else json.dumps(got.to_dict(), ensure_ascii=False), flush)
        return
    from rich.console import Console

    from nestling.drawing import draw_answer, draw_tree

    Console().print(draw_answer(got) if isinstance(got, Answer) else draw_tree(tree))
    for other in tree.alternatives:
        Console().print("or", draw_tree(other))


def _print(line: str, flush: bool) -> None:
    if sys.stdout.isatty():
        from nestling.drawing import plain

        line = plain(line)
    print(line.translate(_LINE_BREAKS), flush=flush)
