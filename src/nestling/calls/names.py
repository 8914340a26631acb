"""How the names in a schema are said, and how near a text comes to one."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from nestling.calls.tools import Parameter, Tool


@lru_cache(maxsize=2**14, typed=True)
def spoken(name: Any) -> str:
    """
    >>> spoken("extra_large"), spoken("darkBlue"), spoken("x-ray"), spoken(2.5)
    ('extra large', 'dark blue', 'x ray', '2.5')
    """
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|_|(?<=[^\W\d])[-./](?=\w)", " ", str(name))
    return " ".join(words.casefold().split())


@lru_cache(maxsize=2**14)
def _trigrams(text: str) -> frozenset[str]:
    padded = f" {text} "
    return frozenset(padded[start : start + 3] for start in range(len(text)))


def likeness(first: str, second: str) -> float:
    """Of two spellings, from 0 to 1: the Dice coefficient of their character trigrams."""
    ours, theirs = _trigrams(first), _trigrams(second)
    return 2 * len(ours & theirs) / max(1, len(ours) + len(theirs))


def served_by_list(tools: Sequence[Tool], name: str, values: Iterable[Any]) -> list[str]:
    """The parameters that a value list is for. An object's list serves what names that object."""
    named = [parameter for tool in tools for _, parameter in tool.walk() if parameter.name == name]
    if not named or any(parameter.type != "object" for parameter in named):
        return [name]
    inner, values = [own for parameter in named for own in parameter.parameters], set(values)
    fitting = [own for own in inner if values.intersection(own.enum)] or _required_strings(inner)[:1]
    return sorted({own.name for own in fitting}) or [name]


def _required_strings(parameters: Sequence[Parameter]) -> list[Parameter]:
    return [own for own in parameters if own.type == "string" and own.required]
