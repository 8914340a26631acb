"""Errors that name what the user did. The command line prints each as a message, with no traceback."""

import difflib
from collections.abc import Callable, Iterable
from typing import ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class NestlingError(Exception):
    """The base of every error that Nestling raises on purpose."""


class InvalidTreeError(NestlingError, ValueError):
    """The given nodes do not form a tree over their text."""


class DataError(NestlingError):
    """Examples cannot be read, or cannot be trained on."""


class SettingsError(NestlingError):
    """A setting, preset or encoder cannot be used."""


class ModelError(NestlingError):
    """A model folder or checkpoint cannot be read or written."""


class OptionError(NestlingError, ValueError):
    """An option of a call does not suit the model."""


class TextTooLongError(NestlingError):
    """A text is past the model's length limit."""


def or_refusal(
    read: Callable[Arguments, Result], *arguments: Arguments.args, **keywords: Arguments.kwargs
) -> Result | TextTooLongError:
    """The result, or the refusal in its place, so that one long text does not stop the others."""
    try:
        return read(*arguments, **keywords)
    except TextTooLongError as refusal:
        return refusal


def nearest(word: str, choices: Iterable[str]) -> str:
    """The choice that a mistyped word most likely meant."""
    return difflib.get_close_matches(word, list(choices), n=1, cutoff=0)[0]
