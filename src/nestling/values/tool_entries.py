"""What the gazetteer of a model of tools lists."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from typing import Any

from nestling.calls.names import spoken
from nestling.calls.tools import Tool
from nestling.calls.wordings import variants
from nestling.dataset import Example
from nestling.decoding.gazetteer import key_of
from nestling.tree import Tree

Entry = tuple[str | None, str, Any]  # a label, a text and its value


def slots_in(examples: Iterable[Example]) -> list[Tree]:
    return [node for example in examples for node in example.tree.walk() if node.kind == "slot"]


def entries_for_tools(
    tools: Sequence[Tool], entries: list[Entry], examples: Sequence[Example]
) -> tuple[list[Entry], list[Tree]]:
    """An enum's values are listed in every way that they are said. Numbers and dates are resolved instead."""
    parameters = [parameter for tool in tools for _, parameter in tool.walk()]
    names = [(own.name, spoken(value), value) for own in parameters for value in own.enum]
    unspoken = {(own.name, str(value)) for own in parameters for value in own.enum}
    not_strings = {own.name for own in parameters if own.type != "string"}
    # One row may be a slip, or a wrong alignment, and must not rewrite a string for good.
    aligned = slots_in(example for example in examples if example.calls is not None)
    counts = Counter((node.label, key_of(node.text), repr(node.value)) for node in aligned)
    slots = [node for node in aligned if counts[node.label, key_of(node.text), repr(node.value)] > 1]
    meanings = Counter((label, key) for label, key, _ in counts)
    entries = [*names, *(entry for entry in entries if entry[:2] not in unspoken)]
    attested = [
        (own.label, own.text, own.value) for own in slots if meanings[own.label, key_of(own.text)] == 1
    ]
    enums = {own.name for own in parameters if own.type == "enum"}
    entries += _other_wordings(enums, entries, attested, examples)
    slots += slots_in(example for example in examples if example.calls is None)
    return entries, [node for node in slots if node.label not in not_strings]


def _other_wordings(
    enums: Set[str], entries: Sequence[Entry], attested: Sequence[Entry], examples: Sequence[Example]
) -> Iterator[Entry]:
    """Those of the examples, and the variants of all, but for words that the examples use otherwise."""
    plain = {word for example in examples for word in _words_outside_slots(example.tree)}
    for label in sorted(enums):
        listed = {key_of(text): value for own, text, value in entries if own == label}
        known = {key_of(text): value for own, text, value in attested if own == label} | listed
        known |= {key: own for key, own in variants(known).items() if not plain.issuperset(key.split())}
        yield from ((label, key, value) for key, value in known.items() if key not in listed)


def _words_outside_slots(node: Tree) -> list[str]:
    if node.kind == "slot":
        return []
    edges = [node.start, *(edge for child in node.children for edge in (child.start, child.end)), node.end]
    gaps = (
        node.text[start - node.start : end - node.start]
        for start, end in zip(edges[::2], edges[1::2], strict=True)
    )
    return [
        *key_of(" ".join(gaps)).split(),
        *(word for child in node.children for word in _words_outside_slots(child)),
    ]
