"""What in a dataset will hurt a model, or its score. Every check takes time linear in the data."""

import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence

from nestling.calls.comparing import same_calls, value_key, with_defaults
from nestling.calls.tools import Tool
from nestling.dataset import Dataset, Example, Finding, Place, templates_of
from nestling.formats.brackets import unspaced
from nestling.formats.findings import shorten
from nestling.scoring.tool_checks import check_tools
from nestling.tree import Label, Tree, single_labels

FEW_EXAMPLES = 5
_TYPO_LENGTHS = range(5, 65)  # shorter names are often one letter apart on purpose
_TYPO_RARITY = 5  # how many times more often than its misspelling a label occurs


def check(dataset: Dataset) -> list[Finding]:
    """Warnings about examples that were read without fault. The reader's own are in `dataset.findings`."""
    counts: Counter[Label] = Counter()
    first_places: dict[Label, Place] = {}
    for example in dataset.examples:
        for label in dict.fromkeys(_labels(example)):
            counts[label] += 1
            first_places.setdefault(label, example.place)
    drawn = {label for example in dataset.examples if example.template for label in _labels(example)}
    return [
        *_annotated_two_ways(dataset.examples, dataset.tools),
        *_look_alikes(counts, first_places),
        *_rare(
            Counter({label: count for label, count in counts.items() if label not in drawn}), first_places
        ),
        *_shared_between_files([example for example in dataset.examples if example.template is None]),
        *check_tools(dataset),
    ]


def about_drawn(examples: Sequence[Example]) -> list[str]:
    """A line that says which of the examples are no one's own words, if any are."""
    drawn, templates = sum(example.template is not None for example in examples), len(templates_of(examples))
    return [
        f"{drawn:,} of the examples are a sample, drawn from {templates:,} template{'s' * (templates > 1)}. "
        "They are no fair dev or test data: real speech will score lower"
    ] * bool(drawn)


def _labels(example: Example) -> Iterator[Label]:
    root, *below = example.tree.walk()
    if root.label is not None:
        yield from single_labels(root.full_label)
    yield from (node.full_label for node in below)
    yield from (Label("intent", call.name) for call in example.calls or ())


def _pointing_at(earlier: Place, example: Example) -> str:
    return f"{shorten(example.tree.text)}; also at {earlier}"


def _annotated_two_ways(examples: Sequence[Example], tools: Sequence[Tool]) -> Iterator[Finding]:
    message = "one text is annotated two ways, and a model can learn only one; make them agree"
    firsts: dict[Hashable, Example] = {}
    for example in examples:
        if not example.whole:  # the difference would be the repair's, which is reported already
            continue
        first = firsts.setdefault((unspaced(example.tree.text), example.now, example.calls is None), example)
        if first is not example and not _agree(first, example, tools):
            yield Finding("warning", message, example.place, _pointing_at(first.place, example))


def _agree(first: Example, second: Example, tools: Sequence[Tool]) -> bool:
    if first.calls is None:
        return _annotation(first.tree) == _annotation(second.tree)
    return same_calls(*([with_defaults(call, tools) for call in own.calls or ()] for own in (first, second)))


def _annotation(tree: Tree) -> Hashable:
    return unspaced(tree.to_top()), tuple(value_key(node.choices) for node in tree.walk())


def _shared_between_files(examples: Sequence[Example]) -> Iterator[Finding]:
    message = "a text is in two files; if one is for testing, remove the text, or the score will be too high"
    places: dict[str, dict[str, Place]] = {}
    for example in examples:
        seen = places.setdefault(unspaced(example.tree.text).casefold(), {})
        if seen and example.place.file not in seen:
            first = next(iter(seen.values()))
            yield Finding("warning", message, example.place, _pointing_at(first, example))
        seen.setdefault(example.place.file, example.place)


def _rare(counts: Counter[Label], first_places: Mapping[Label, Place]) -> Iterator[Finding]:
    message = f"a label is in fewer than {FEW_EXAMPLES} examples, too few to learn it well; add more"
    for label in sorted(counts, key=counts.__getitem__):
        if counts[label] < FEW_EXAMPLES:
            yield Finding("warning", message, first_places[label], f"{label} in {counts[label]}")


def _look_alikes(counts: Counter[Label], first_places: Mapping[Label, Place]) -> Iterator[Finding]:
    message = "two labels look alike, and are learnt as different ones; if they are one, spell them the same"
    spellings: dict[Label, Label] = {}
    near_spellings: dict[tuple[Label, str], Label] = {}
    for label, count in counts.most_common():
        name = _fold(label.name or "")
        twins = [spellings.setdefault(label._replace(name=name), label)]
        for variant in _one_letter_less(name):
            # Numbered labels differ on purpose, so their digits must agree.
            key = (label._replace(name=variant), re.sub(r"\D", "", name))
            usual = near_spellings.setdefault(key, label)
            if count < FEW_EXAMPLES and counts[usual] >= _TYPO_RARITY * count:
                twins.append(usual)
        if twin := next((twin for twin in twins if twin != label), None):
            yield Finding("warning", message, first_places[label], f"{label} and {twin}")


def _fold(name: str) -> str:
    """The name without case, accents or separators."""
    return re.sub(r"[\s_./\-\u0300-\u036f]", "", unicodedata.normalize("NFKD", name).casefold())


def _one_letter_less(name: str) -> list[str]:
    """Names one slip apart share one of these. The first letter stays: `set` is rarely a slip for `get`."""
    if len(name) not in _TYPO_LENGTHS:
        return []
    return [name, *(name[:index] + name[index + 1 :] for index in range(1, len(name)))]
