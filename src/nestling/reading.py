"""From paths to a dataset: the formats' readers, and then the steps that need more than a format knows."""

import os

from nestling import formats
from nestling.dataset import Dataset


def read(*paths: str | os.PathLike[str], format: str | None = None) -> Dataset:
    """Read files and folders. One `DataError` lists all their faults; warnings stay in `findings`."""
    return _completed(formats.read(*paths, format=format))


def scan(*paths: str | os.PathLike[str], format: str | None = None) -> Dataset:
    """Like `read`, but faults inside files become findings, beside the examples that could be read."""
    return _completed(formats.scan(*paths, format=format))


def _completed(dataset: Dataset) -> Dataset:
    if not any(example.unmarked for example in dataset.examples):
        return dataset
    from nestling.values.marking import with_all_slots_marked  # the grammar of values is slow to import

    return with_all_slots_marked(dataset)
