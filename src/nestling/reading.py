"""From paths to a dataset: the formats' readers, and then the steps that need more than a format knows."""

import os

from nestling import formats
from nestling.dataset import Dataset, Finding


def read(
    *paths: str | os.PathLike[str],
    format: str | None = None,
    tools: formats.Tools = (),
    language: str | None = None,
) -> Dataset:
    """Read files and folders. One `DataError` lists all their faults; warnings stay in `findings`.

    `tools` are typed functions, pydantic models, dicts or paths, beside any that the files hold.
    `language`, such as "de", chooses among those of an export that has several.
    """
    return _completed(formats.read(*paths, format=format, tools=tools, language=language))


def scan(*paths: str | os.PathLike[str], format: str | None = None, language: str | None = None) -> Dataset:
    """Like `read`, but faults inside files become findings, beside the examples that could be read."""
    return _completed(formats.scan(*paths, format=format, language=language))


def read_unaligned(
    *paths: str | os.PathLike[str], format: str | None = None, language: str | None = None
) -> Dataset:
    """Like `read`, but tools and calls stay as their files give them, to be written again."""
    return _marked(formats.read(*paths, format=format, language=language))


def with_tools(dataset: Dataset, tools: formats.Tools) -> Dataset:
    """The dataset with these tools too. One `DataError` lists the calls that do not fit them."""
    return _aligned(formats.with_tools(dataset, tools))


def findings_of_gold(dataset: Dataset) -> list[Finding]:
    """Gold calls are scored whole, so what could not be aligned is no loss."""
    if not dataset.tools:
        return list(dataset.findings)
    from nestling.alignment.datasets import other_findings

    return other_findings(dataset)


def _aligned(dataset: Dataset) -> Dataset:
    if not dataset.tools:
        return dataset
    from nestling.alignment.datasets import aligned

    return aligned(dataset)


def _completed(dataset: Dataset) -> Dataset:
    return _marked(_aligned(dataset))


def _marked(dataset: Dataset) -> Dataset:
    if not any(example.unmarked for example in dataset.examples):
        return dataset
    from nestling.values.marking import with_all_slots_marked  # the grammar of values is slow to import

    return with_all_slots_marked(dataset)
