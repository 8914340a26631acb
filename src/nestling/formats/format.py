"""What a format is to the rest of the package."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from nestling.dataset import Dataset
from nestling.formats.collector import Collector
from nestling.formats.folders import Folder
from nestling.formats.losses import Losses
from nestling.formats.source import Source


@dataclass(frozen=True, slots=True)
class Format:
    name: str
    recognises: Callable[[Source], bool]
    read: Callable[[Source, Collector], None]
    write: Callable[[Dataset, Losses], Iterator[str]] | None = None  # gives lines, without their ends
    # In place of `read`, once all files are met, for a format whose files may refer to one another.
    read_together: Callable[[list[Source], Collector], None] | None = None


@dataclass(frozen=True, slots=True)
class FolderFormat:
    """An export whose files mean something only together."""

    name: str
    roots: Callable[[Folder], Iterable[Path]]  # where each such export starts, at any depth
    read: Callable[[Folder, Collector], None]
