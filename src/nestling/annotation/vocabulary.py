"""The labels that the page offers, and how often each has sat in each other: in the file or for the model."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from nestling.annotation.lines import Line, Link
from nestling.calls.grammar import NO_CALL
from nestling.choices import ANY_INTENTS
from nestling.decoding.pipeline import Pipeline
from nestling.schema import Schema
from nestling.settings import Settings
from nestling.tree import NO_INTENT, Label, single_intents

_LONGEST_PHRASE = 6  # words
_OUT_OF_SCOPE = {name.casefold() for name in Settings().scope.intents}


class Vocabulary:
    def __init__(self) -> None:
        self._lines: set[Line] = set()
        self._links: Counter[Link] = Counter()
        self._phrases: dict[str, Counter[Label]] = defaultdict(Counter)
        self._joined = 0  # lines with several intents on their root

    def update(self, lines: Iterable[Line]) -> None:
        """Only the lines that changed since the last call take time."""
        present = set(lines)
        for step, changed in ((1, present - self._lines), (-1, self._lines - present)):
            for line in changed:
                self._links.update(dict.fromkeys(line.links, step))
                for phrase, label in line.phrases:
                    self._phrases[phrase][label] += step
                self._joined += step * bool(line.tree and single_intents(line.tree.full_label)[1:])
        self._lines = present

    def precedents(self, text: str, words: Sequence[tuple[int, int]]) -> list[dict[str, Any]]:
        """Each run of these words that has a label somewhere in the file, and how often."""
        return [
            {**_label(label), "first": first, "end": last + 1, "count": count}
            for first, (start, _) in enumerate(words)
            for last in range(first, min(len(words), first + _LONGEST_PHRASE))
            for label, count in self._phrases.get(text[start : words[last][1]].casefold(), {}).items()
            if count
        ]

    def to_dict(self, pipeline: Pipeline | None) -> dict[str, Any]:
        schema = pipeline and pipeline.schema
        links = self._links + (_links_of(schema) if schema else Counter())
        labels = sorted({label for link in links for label in link if label}, key=repr)
        index: dict[Label | None, int] = {label: number for number, label in enumerate(labels)}
        roots = [label for (parent, label), _ in links.most_common() if parent is None]
        return {
            "labels": [_label(label) for label in labels],
            "links": [[index.get(parent), index[child], count] for (parent, child), count in links.items()],
            "tools": [tool.to_dict() for tool in schema.tools] if schema else [],
            "joins_intents": bool(self._joined or (schema and schema.combinations)),
            "out_of_scope": _label(_out_of_scope(roots, pipeline)),
        }


def _label(label: Label) -> dict[str, str | None]:
    return {"kind": label.kind, "label": label.name, "role": label.role, "group": label.group}


def _links_of(schema: Schema) -> Counter[Link]:
    roots = [Label("intent", name) for name in schema.intents] if schema.combinations else schema.roots
    links: Counter[Link] = Counter()
    counts = dict(zip(schema.roots, schema.root_counts, strict=True))
    for root in roots:
        links[None, root] = counts.get(root, 1)
    for parent, child in schema.links:
        links.update((own, child) for own in (roots if parent == ANY_INTENTS else [parent]))
    return links


def _out_of_scope(roots: list[Label], pipeline: Pipeline | None) -> Label:
    """The data's own name for it, if it has one. Among entities alone, it is a text with none."""
    if pipeline and pipeline.schema.tools:
        return NO_CALL
    if roots == [NO_INTENT]:
        return NO_INTENT
    names = {name.casefold() for name in pipeline.settings.scope.intents} if pipeline else _OUT_OF_SCOPE
    return next((root for root in roots if (root.name or "").casefold() in names), NO_CALL)
