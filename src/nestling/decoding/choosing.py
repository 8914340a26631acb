"""Each node's choices, from the scores that the network gives every subword."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any

from nestling.calls.names import likeness, spoken
from nestling.calls.tools import Parameter
from nestling.choices import OWN_VALUE, ChoiceGroup
from nestling.decoding.gazetteer import Gazetteer
from nestling.decoding.steps import Array, Words
from nestling.outline import Outline
from nestling.schema import Schema
from nestling.tree import Label

POOLINGS = 3
_HIGHEST_LOGIT = 30.0
_WEIGHT_OF_LIKENESS = 8.0  # so that a value which no example showed is found from its name

Reach = tuple[int, int, int, int]  # positions of subwords: where it begins, the node's start and end, its end


class ChoiceColumns:
    """Where each option of each group stands among the network's scores."""

    def __init__(self, schema: Schema) -> None:
        self.count, self.of_owner = 0, defaultdict[Label, list[tuple[ChoiceGroup, slice]]](list)
        for group in schema.choices:
            self.of_owner[group.owner].append((group, slice(self.count, self.count + len(group.options))))
            self.count += len(group.options)


def reaches(words: Words, outline: Outline) -> Iterator[Reach]:
    """For the root and each node, the words that bear on its choices: "no" lies outside "onions".

    They run from its sibling before to its sibling after. An enum's own value is in its own words alone.
    """
    edges, nodes, parents = list(accumulate(map(len, words), initial=1)), outline.nodes, outline.parents()
    yield 1, 1, edges[-1], edges[-1]
    next_starts: dict[int | None, int] = {}
    rights: list[int | None] = [None] * len(nodes)
    for index in reversed(range(len(nodes))):
        rights[index], next_starts[parents[index]] = next_starts.get(parents[index]), nodes[index].start
    bounds: dict[int | None, tuple[int, int]] = {None: (0, len(words))}
    last_ends: dict[int | None, int] = {}
    holders = set(parents)
    for index, (node, parent, right) in enumerate(zip(nodes, parents, rights, strict=True)):
        bounds[index] = last_ends.get(parent, bounds[parent][0]), right or bounds[parent][1]
        last_ends[parent] = node.end
        left, end = bounds[index] if index in holders or node.label.kind == "intent" else node[1:3]
        yield edges[left], edges[node.start], edges[node.end], edges[end]


def pooled(scores: Array, reach: Reach, columns: slice) -> list[float]:
    """`scores` is [subwords, POOLINGS * options]: their mean inside, and their peak to either side."""
    (left, start, end, right), own = reach, scores.reshape(len(scores), POOLINGS, -1)[:, :, columns]
    total = own[start:end, 0].sum(0) / (end - start) + own[left:end, 1].max(0) + own[start:right, 2].max(0)
    return [max(-_HIGHEST_LOGIT, min(logit, _HIGHEST_LOGIT)) for logit in total.tolist()]


class ArgumentChooser:
    """For a model of tools: each enum slot's value, and the arguments that no words carry."""

    def __init__(self, schema: Schema) -> None:
        self._columns, self._tools, self._shared = ChoiceColumns(schema), schema.tool_of, schema.shared

    def choose(
        self,
        outline: Outline,
        words: Words,
        scores: Array,
        texts: Sequence[str],
        gazetteers: Sequence[Gazetteer],
    ) -> Outline:
        """`texts` are those of the outline's nodes."""
        nodes, parents = list(outline.with_root()), [-1 if own is None else own for own in outline.parents()]
        owners: list[Parameter | None] = [self._tools.get(outline.root, self._shared)]
        said: dict[int, set[str | None]] = defaultdict(set)
        for node, parent in zip(outline.nodes, parents, strict=True):
            owner = owners[parent + 1]
            owners.append(self._tools.get(node.label) or (owner and owner.named.get(node.label.name or "")))
            said[parent + 1].add(node.label.name)

        confidence, reach_of = outline.confidence or 0.0, None
        for index, (node, parameter) in enumerate(zip(nodes, owners, strict=True)):
            for group, columns in self._columns.of_owner.get(node.label, ()) if parameter else ():
                assert parameter is not None
                target = parameter if group.name == OWN_VALUE else parameter.at(group.name)
                if target is None or (group.name in said[index] and not target.is_array):
                    continue
                text = texts[index - 1] if group.name == OWN_VALUE else ""
                if text and (target.type != "enum" or (listed := _listed(text, target, gazetteers))):
                    nodes[index] = node._replace(value=listed[0]) if target.type == "enum" else node
                    continue
                reach_of = reach_of or list(reaches(words, outline))
                logits = pooled(scores, reach_of[index], columns)
                chosen, probability = _decide(group, target, logits, text)
                confidence *= probability
                if text:
                    nodes[index] = node._replace(
                        value=chosen[0], confidence=(node.confidence or 0) * probability
                    )
                elif chosen:
                    value = chosen if target.is_array else chosen[0]
                    nodes[index] = node = node._replace(choices={**(node.choices or {}), group.name: value})
        return outline._replace(nodes=tuple(nodes[1:]), confidence=confidence, choices=nodes[0].choices)


def _listed(text: str, parameter: Parameter, gazetteers: Sequence[Gazetteer]) -> list[Any]:
    """The enum's value that a list gives, if one does. In a JSON file's keys, a number is text."""
    for gazetteer in gazetteers:
        if (value := gazetteer.value(parameter.name, text)) is not None:
            found = (
                [value]
                if value in parameter.enum
                else [own for own in parameter.enum if str(own) == str(value)]
            )
            if found:
                return found
    return []


def _decide(
    group: ChoiceGroup, parameter: Parameter, logits: Sequence[float], text: str
) -> tuple[list[Any], float]:
    """The options chosen, and their probability. Choosing none scores 0."""
    legal = (True, False) if parameter.type == "boolean" else parameter.enum
    scored = [(logit, option) for logit, option in zip(logits, group.options, strict=True) if option in legal]
    if group.is_multi_label and parameter.is_array:
        probability = math.prod(1 / (1 + math.exp(-abs(logit))) for logit, _ in scored)
        return [option for logit, option in scored if logit > 0], probability
    if text:
        text = text.casefold()
        scored = [
            (logit + _WEIGHT_OF_LIKENESS * likeness(text, spoken(option)), option) for logit, option in scored
        ]
    total = 1 + sum(math.exp(logit) for logit, _ in scored)
    best, option = max(scored, key=lambda pair: pair[0], default=(-math.inf, None))
    return ([option], math.exp(best) / total) if text or best > 0 else ([], 1 / total)
