"""Marking the slots that a file leaves to be found by their list, regex or type, as a LUIS app does."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from nestling.dataset import Dataset, Example, Finding, Place
from nestling.decoding.gazetteer import Gazetteer, key_of
from nestling.tree import MAX_DEPTH, Label, Span, Tree, assemble
from nestling.values.mentions import can_find, mentions
from nestling.words import word_spans


def with_all_slots_marked(dataset: Dataset) -> Dataset:
    gazetteer, language = Gazetteer(), next(iter(dataset.languages), "en")
    for entry in dataset.values:
        keys = map(key_of, (str(entry.value), *entry.synonyms))
        gazetteer.listed.setdefault(entry.label or "", {}).update(dict.fromkeys(keys))
    for pattern in dataset.regexes:
        gazetteer.regexes.setdefault(pattern.label, []).append(pattern.regex)
    types = {entry.label: entry.type for entry in dataset.types if can_find(entry.type, language)}

    def candidates(example: Example) -> Iterator[Span]:
        text = example.tree.text
        words = list(word_spans(text))
        found = [match for match in gazetteer.matches(text, words) if match[0] in example.unmarked]
        for label in filter(types.__contains__, example.unmarked):
            found += [(label, *place) for place in mentions(types[label], text, words, language)]
        return (Span(Label("slot", label), words[first][0], words[end - 1][1]) for label, first, end in found)

    examples, findings = [], list(dataset.findings)
    counts: dict[str, Counter[str]] = {}  # by file
    for example in dataset.examples:
        if example.unmarked:
            tree, added, crossing = _with_spans(example.tree, list(candidates(example)))
            tally = counts.setdefault(example.place.file, Counter(dict.fromkeys(example.unmarked, 0)))
            tally.update(added)
            message = "a match of a list, regex or type crosses another entity, and was not labelled"
            findings += [Finding("warning", message, example.place, each) for each in crossing]
            example = replace(example, tree=tree, unmarked=())
        examples.append(example)
    present = {node.label for example in examples for node in example.tree.walk()}
    for file, tally in counts.items():
        if labelled := ", ".join(f"{label} {count:,}" for label, count in tally.items() if count):
            message = "entities were labelled from their list, regex or type; `nestling convert` shows them"
            findings.append(Finding("warning", message, Place(file), labelled))
        if missing := ", ".join(label for label in tally if label not in present):
            message = "an entity was found in no utterance, and is not learnt; label some examples of it"
            findings.append(Finding("warning", message, Place(file), missing))
    return replace(dataset, examples=tuple(examples), findings=tuple(findings))


def _with_spans(tree: Tree, candidates: list[Span]) -> tuple[Tree, list[str], list[str]]:
    """The tree with the candidates that fit, longest first; their labels; and those that cross a node."""
    _, *spans = (Span(node.full_label, node.start, node.end, value=node.value) for node in tree.walk())
    added, crossing = [], []
    for new in sorted(candidates, key=lambda span: (span.start - span.end, span.start, span.label.name)):
        met = [span for span in spans if span.start < new.end and new.start < span.end]
        if any(span.label.name == new.label.name for span in met) or len(met) + 2 > MAX_DEPTH:
            continue  # marked already, as one with a role is
        if any((span.start - new.start) * (span.end - new.end) > 0 for span in met):
            crossing.append(f"{new.label.name}: {tree.text[new.start : new.end]}")
        else:
            spans.append(new)
            added.append(str(new.label.name))
    return assemble(tree.text, tree.full_label, spans), added, crossing
