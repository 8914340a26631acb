"""A dataset of calls, as one of trees."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from nestling.alignment.candidates import Evidence, Finder, Sentence
from nestling.alignment.trees import Alignment, align
from nestling.calls.comparing import with_defaults
from nestling.calls.from_tools import calls_of
from nestling.calls.names import served_by_list
from nestling.calls.tools import Parameter, ParameterType, Tool
from nestling.dataset import Dataset, Example, Finding, ListedValue
from nestling.settings import ValueSettings
from nestling.values.conventions import conventions_of

UNPLACED = (
    "an argument is not in its text, so the row is learnt without it; "
    'if the text says it in other words, give those as synonyms, or see "Alignment" in docs/calls.md'
)
_LOST = "a call has no words of its own, so the row is learnt without it"
_INEXACT = "a string is not in its text as it is written; the likest words are learnt, and will be copied"
_EMPTY: tuple[Any, ...] = ([], {}, "")
_DAY, _CLOCK = r"\d{4}-\d\d-\d\d", r"\d\d:\d\d(:\d\d)?(Z|[+-]\d\d:\d\d)?"
_SHAPES: dict[ParameterType, str] = {"date": _DAY, "time": _CLOCK, "date-time": f"{_DAY}[T ]{_CLOCK}"}


def aligned(dataset: Dataset) -> Dataset:
    """With a tree for each row of calls, found from spellings, synonyms and values alone."""
    tools = _as_the_examples_show(dataset.tools, dataset.examples)
    dataset = replace(dataset, tools=tools, values=tuple(_relabelled(dataset.values, tools)))
    return with_alignments(dataset, alignments(dataset, ValueSettings()))


def alignments(
    dataset: Dataset, settings: ValueSettings, evidence: Evidence | None = None
) -> list[Alignment | None]:
    """None for an example that came as a tree."""
    synonyms: dict[tuple[str, str], list[str]] = defaultdict(list)
    for entry in dataset.values:
        synonyms[entry.label or "", str(entry.value)] += entry.synonyms
    tools = {tool.name: tool for tool in dataset.tools}
    finder = Finder(synonyms, partial(conventions_of, settings), evidence)
    return [
        None if each.calls is None else align(Sentence(each.tree.text, each.now), each.calls, tools, finder)
        for each in dataset.examples
    ]


def other_findings(dataset: Dataset) -> list[Finding]:
    """Those that are not about alignment."""
    return [finding for finding in dataset.findings if finding.message not in (UNPLACED, _LOST, _INEXACT)]


def with_alignments(dataset: Dataset, found: Sequence[Alignment | None]) -> Dataset:
    findings = other_findings(dataset)
    examples = []
    for example, own in zip(dataset.examples, found, strict=True):
        if own is not None:
            calls = tuple(with_defaults(call, dataset.tools) for call in example.calls or ())
            example = replace(example, tree=own.tree, calls=calls)
            findings += [Finding("warning", UNPLACED, example.place, str(each)) for each in own.unplaced]
            findings += [Finding("warning", _INEXACT, example.place, str(each)) for each in own.reworded]
            findings += [Finding("warning", _LOST, example.place, name) for name in own.lost_calls]
        examples.append(example)
    return replace(dataset, examples=tuple(examples), findings=tuple(findings))


def summary(dataset: Dataset) -> str:
    """How many arguments have their words."""
    placed = sum(node.kind == "slot" and not node.children for tree in dataset for node in tree.walk())
    implied = sum(len(node.choices) for tree in dataset for node in tree.walk())
    unplaced = sum(finding.message == UNPLACED for finding in dataset.findings)
    return (
        f"Arguments: {placed:,} placed on words, {implied:,} implied and learnt as choices, "
        f"{unplaced:,} not placed"
    )


def _relabelled(values: Sequence[ListedValue], tools: Sequence[Tool]) -> Iterator[ListedValue]:
    lists: dict[str | None, list[ListedValue]] = defaultdict(list)
    for entry in values:
        lists[entry.label].append(entry)
    for name, entries in lists.items():
        labels = [None] if name is None else served_by_list(tools, name, (own.value for own in entries))
        yield from (replace(entry, label=label) for label in labels for entry in entries)


def _as_the_examples_show(tools: Sequence[Tool], examples: Sequence[Example]) -> tuple[Tool, ...]:
    """A string that always holds an ISO date or time is one, and is written as the examples write it.

    A required parameter that some example leaves empty is empty when it is not said.
    """
    named, seen = {tool.name: tool for tool in tools}, defaultdict[int, list[Any]](list)

    def note(owner: Parameter, arguments: Mapping[str, Any]) -> None:
        for parameter in owner.parameters:
            if (value := arguments.get(parameter.name)) is not None and not parameter.unlearnable:
                items = value if parameter.is_array and value else [value]
                seen[id(parameter)] += items
                for item in items if parameter.type == "object" else ():
                    note(parameter, item or {})

    for example in examples:
        for call in calls_of(example.tree, named).calls if example.calls is None else example.calls:
            note(named[call.name], call.arguments)

    def refined(parameter: Parameter) -> Parameter:
        given = [value for value in seen[id(parameter)] if value is not None]
        values, empty = [own for own in given if own not in _EMPTY], [own for own in given if own in _EMPTY]
        if empty and parameter.required and not parameter.has_default:
            parameter = replace(parameter, has_default=True, default=empty[0])
        if parameter.type in ("string", *_SHAPES) and values:
            for name, shape in _SHAPES.items():
                if all(re.fullmatch(shape, value) for value in values):
                    return replace(parameter, type=name, example=re.sub(r"\d", "0", values[0]))
        return replace(parameter, parameters=tuple(map(refined, parameter.parameters)))

    return tuple(map(refined, tools))
