"""Words and labels as terminal text: never markup, emoji codes or escape sequences, and never cropped."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import regex
from rich.console import Console
from rich.text import Text

from nestling.tree import Label

# The joiners and tags are left alone: emoji and several scripts are spelt with them.
_HIDDEN = regex.compile(
    r"[[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]--[\u200c\u200d\U000e0020-\U000e007f]]", regex.VERSION1
)
_KIND_STYLES = {"intent": "bold magenta", "slot": "bold cyan"}


def plain(text: str) -> str:
    r"""The text with every character that could steer a terminal, or hide from the reader, spelt out.

    >>> print(plain("\x1b[2Jcafé\n"))
    \x1b[2Jcafé\n
    """
    return _HIDDEN.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def draw_label(label: Label) -> Text:
    """The label as it was typed, behind a prefix that tells its kind where there is no colour."""
    if label.kind is None:
        return Text(str(label), "dim")
    text = Text.assemble((plain(label.prefixed), _KIND_STYLES[label.kind]))
    for name, part in (("role", label.role), ("group", label.group)):
        if part is not None:
            text.append(f" {name}={plain(part)}")
    return text


def draw_value(value: Any) -> Text:
    return Text(plain(json.dumps(value, ensure_ascii=False, default=str)), "green")


def draw_arguments(arguments: Mapping[str, Any]) -> Text:
    each = (Text.assemble(plain(name), "=", draw_value(value)) for name, value in arguments.items())
    return Text(", ").join(each)


def fold(console: Console, text: Text, width: int, first: str = "", rest: str = "") -> Iterator[Text]:
    """The text in lines that fit, the first behind one margin and the rest behind another as wide."""
    for number, line in enumerate(text.wrap(console, max(width - len(first), 2), overflow="fold")):
        line.rstrip()
        yield Text.assemble((rest if number else first, "dim"), line)
