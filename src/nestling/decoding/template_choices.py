"""For a model of templates: its fixed slots, and the values of slots that its lists fill."""

import math
from collections.abc import Sequence
from typing import Any

from nestling.choices import OWN_VALUE, ChoiceGroup
from nestling.decoding.choosing import ChoiceColumns, pooled, reaches
from nestling.decoding.gazetteer import Gazetteer, key_of
from nestling.decoding.steps import Array, Words
from nestling.outline import Outline
from nestling.schema import Schema

_SHORTEST_MISSPELT = 4  # letters: shorter words are often one slip from another, as "off" is from "of"


class TemplateChooser:
    def __init__(self, schema: Schema) -> None:
        self._columns, self._closed = ChoiceColumns(schema), schema.closed_links

    def choose(
        self,
        outline: Outline,
        words: Words,
        scores: Array,
        texts: Sequence[str],
        gazetteers: Sequence[Gazetteer],
    ) -> Outline:
        """`texts` are those of the outline's nodes."""
        nodes, confidence = list(outline.with_root()), outline.confidence or 0.0
        said = {node.label.name for node in outline.nodes}
        for index, (node, reach) in enumerate(zip(nodes, reaches(words, outline), strict=True)):
            name, text = node.label.name or "", texts[index - 1] if index else ""
            if (outline.root, node.label) in self._closed:
                text = _as_listed(name, text, gazetteers)
                values = (gazetteer.value(name, text) for gazetteer in gazetteers)
                node = node._replace(value=next((value for value in values if value is not None), None))
            for group, columns in self._columns.of_owner.get(node.label, ()):
                is_value = group.name == OWN_VALUE
                if group.name in said if not is_value else not _is_in_doubt(name, text, gazetteers):
                    continue
                chosen, probability = _decide(group, pooled(scores, reach, columns))
                confidence *= probability
                if is_value:
                    node = node._replace(value=chosen)
                elif chosen is not None:
                    node = node._replace(choices={**(node.choices or {}), group.name: chosen})
            nodes[index] = node
        return outline._replace(nodes=tuple(nodes[1:]), confidence=confidence, choices=nodes[0].choices)


def _decide(group: ChoiceGroup, logits: Sequence[float]) -> tuple[Any, float]:
    """The option and its probability. Choosing none scores 0, but a slot's own value must be chosen."""
    scored = list(zip(logits, group.options, strict=True)) + [(0.0, None)] * (group.name != OWN_VALUE)
    best, option = max(scored, key=lambda pair: pair[0])
    return option, 1 / sum(math.exp(logit - best) for logit, _ in scored)


def _is_in_doubt(name: str, text: str, gazetteers: Sequence[Gazetteer]) -> bool:
    is_listed = any(key_of(text) in gazetteer.listed.get(name, ()) for gazetteer in gazetteers)
    return is_listed and all(gazetteer.value(name, text) is None for gazetteer in gazetteers)


def _as_listed(name: str, text: str, gazetteers: Sequence[Gazetteer]) -> str:
    """The listed words that the text is one slip from, if their value is certain; or else the text."""
    key, lists = key_of(text), [gazetteer.listed.get(name, {}) for gazetteer in gazetteers]
    if any(key in listed for listed in lists):
        return text
    near = {
        repr(value): other
        for listed in lists
        for other, value in listed.items()
        if abs(len(other) - len(key)) <= 1 and _is_one_slip(key.split(), other.split())
    }
    return near.popitem()[1] if len(near) == 1 else text


def _is_one_slip(words: Sequence[str], others: Sequence[str]) -> bool:
    """A letter added, dropped or changed, or two swapped. "lamp 2" is no slip for "lamp 1"."""
    if len(words) != len(others):
        return False
    differing = [sorted(pair, key=len) for pair in zip(words, others, strict=True) if pair[0] != pair[1]]
    if len(differing) != 1:
        return False
    short, long = differing[0]
    if len(long) < _SHORTEST_MISSPELT or not (short + long).isalpha():
        return False
    at = next((index for index, letter in enumerate(short) if letter != long[index]), len(short))
    if len(short) < len(long):
        return short[at:] == long[at + 1 :]
    swapped = long[at : at + 2][::-1] + long[at + 2 :]
    return short[at + 1 :] == long[at + 1 :] or short[at:] == swapped
