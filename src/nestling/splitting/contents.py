"""The files of a split: its examples, and the tools, lists and types that came among them."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict

from nestling import formats
from nestling.calls.validation import json_schema
from nestling.dataset import Dataset, Example
from nestling.settings import Settings
from nestling.values.declared import with_declared_types

CONFIG = "settings.toml"
NAMES = (
    *("train.jsonl", "train-trees.jsonl", "test.jsonl", "test-trees.jsonl"),
    *("tools.json", "values.json", "lexicon.yml", CONFIG),
)


def files_of(side: str, examples: Sequence[Example]) -> Iterator[tuple[str, str]]:
    """The name and text of each file. One holds either calls or trees."""
    calls = tuple(example for example in examples if example.calls is not None)
    trees = tuple(example for example in examples if example.calls is None)
    if calls:
        yield f"{side}.jsonl", formats.write(Dataset(calls), "calls").text
    if trees:
        yield f"{side}{'-trees' * bool(calls)}.jsonl", formats.write(Dataset(trees), "json").text


def declarations_of(
    dataset: Dataset, training: Sequence[Example], warn: Callable[[str], object]
) -> dict[str, str]:
    """Files of what training needs beside the examples, which the data may have held among them."""
    tools = [
        {"name": tool.name, "description": tool.description, "parameters": json_schema(tool)}
        for tool in dataset.tools
    ]
    documents = {"tools.json": tools, "values.json": dict(_value_lists(dataset, warn))}
    files = {
        name: json.dumps(own, ensure_ascii=False, indent=1) + "\n" for name, own in documents.items() if own
    }
    rest = tuple(entry for entry in dataset.values if entry.label is None)
    if rest or dataset.regexes:  # only Rasa's format has regexes, and synonyms that serve every label
        lexicon = Dataset(values=rest, regexes=dataset.regexes)
        files["lexicon.yml"] = formats.write(lexicon, "rasa").text
    types = asdict(with_declared_types(Settings(), dataset, training, warn).values)
    if lines := [f"{key} = {json.dumps(own, ensure_ascii=False)}\n" for key, own in types.items() if own]:
        files[CONFIG] = "".join(["[values]\n", *lines])
    return files


def _value_lists(dataset: Dataset, warn: Callable[[str], object]) -> Iterator[tuple[str, object]]:
    lists: dict[str, dict[object, list[str]]] = defaultdict(lambda: defaultdict(list))
    for entry in dataset.values:
        if entry.label is not None:
            lists[entry.label][entry.value] += entry.synonyms
    for label, synonyms in lists.items():
        has_synonyms = any(synonyms.values())
        if has_synonyms and not all(isinstance(value, str) for value in synonyms):
            warn(
                f"the numbers among the values of {label!r} are written as text, since the list has synonyms"
            )
        yield label, synonyms if has_synonyms else list(synonyms)
