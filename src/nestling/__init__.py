"""Parse text into nested intents, slots and entities."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from nestling.calls.answers import Answer, Call
from nestling.dataset import Dataset
from nestling.errors import (
    DataError,
    InvalidTreeError,
    ModelError,
    NestlingError,
    OptionError,
    SettingsError,
    TextTooLongError,
)
from nestling.tree import Tree
from nestling.version import __version__

if TYPE_CHECKING:
    from nestling.api import evaluate, train
    from nestling.reading import read
    from nestling.runtime.batches import BatchParser
    from nestling.runtime.parser import Parser, load
    from nestling.scoring import Scores
    from nestling.values.resolving import resolve

__all__ = [
    "Answer",
    "BatchParser",
    "Call",
    "DataError",
    "Dataset",
    "InvalidTreeError",
    "ModelError",
    "NestlingError",
    "OptionError",
    "Parser",
    "Scores",
    "SettingsError",
    "TextTooLongError",
    "Tree",
    "__version__",
    "evaluate",
    "load",
    "read",
    "resolve",
    "train",
]

# Imported on first use, so that `--help` and `convert` do not wait for ONNX Runtime.
_HOMES = {
    "evaluate": "api",
    "train": "api",
    "read": "reading",
    "BatchParser": "runtime.batches",
    "Parser": "runtime.parser",
    "load": "runtime.parser",
    "Scores": "scoring",
    "resolve": "values.resolving",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'nestling' has no attribute {name!r}")
    return getattr(import_module(f"nestling.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
