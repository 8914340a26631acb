"""A dataset of calls, as one of trees."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from nestling.alignment.arguments import arguments_of
from nestling.alignment.candidates import Evidence, Finder, Sentence
from nestling.alignment.trees import Alignment, align
from nestling.calls.comparing import with_defaults
from nestling.calls.names import served_by_list
from nestling.calls.tools import Parameter, ParameterType, Tool
from nestling.dataset import Dataset, Example, Finding, ListedValue
from nestling.settings import ValueSettings
from nestling.values.conventions import conventions_of

UNPLACED = (
    "an argument is not in its text, so the row is learnt without it; "
    "if the text says it in other words, give those as synonyms in a value list"
)
_LOST = "a call has no words of its own, so the row is learnt without it"
_DAY, _CLOCK = r"\d{4}-\d\d-\d\d", r"\d\d:\d\d(:\d\d)?(Z|[+-]\d\d:\d\d)?"
_SHAPES: dict[ParameterType, str] = {"date": _DAY, "time": _CLOCK, "date-time": f"{_DAY}[T ]{_CLOCK}"}


def aligned(dataset: Dataset) -> Dataset:
    """With a tree for each row of calls, found from spellings, synonyms and values alone."""
    given = [example for example in dataset.examples if example.calls is not None]
    tools = _as_the_examples_show(dataset.tools, given)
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
    return [finding for finding in dataset.findings if finding.message not in (UNPLACED, _LOST)]


def with_alignments(dataset: Dataset, found: Sequence[Alignment | None]) -> Dataset:
    findings = other_findings(dataset)
    examples = []
    for example, own in zip(dataset.examples, found, strict=True):
        if own is not None:
            calls = tuple(with_defaults(call, dataset.tools) for call in example.calls or ())
            example = replace(example, tree=own.tree, calls=calls)
            findings += [Finding("warning", UNPLACED, example.place, str(each)) for each in own.unplaced]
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
    """A string that always holds an ISO date or time is one, and is written as the examples write it."""
    named, seen = {tool.name: tool for tool in tools}, defaultdict(list)
    for example in examples:
        for argument in arguments_of(example.calls or (), named):
            seen[id(argument.parameter)].append(argument.value)

    def refined(parameter: Parameter) -> Parameter:
        if parameter.type == "object":
            return replace(parameter, parameters=tuple(map(refined, parameter.parameters)))
        if parameter.type in ("string", *_SHAPES) and (values := seen[id(parameter)]):
            for name, shape in _SHAPES.items():
                if all(re.fullmatch(shape, value) for value in values):
                    return replace(parameter, type=name, example=re.sub(r"\d", "0", values[0]))
        return parameter

    return tuple(map(refined, tools))
