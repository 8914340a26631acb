"""What a reader returns: trees with their file and line, and what it met on the way."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from fnmatch import fnmatchcase
from typing import Literal

from nestling.calls.answers import Call
from nestling.calls.tools import Tool
from nestling.templates.grammar import Definitions, Expression, Template, Value
from nestling.tree import Tree

UNLABELLED = "(unlabelled)"  # what `leave_out` calls a row with no intent and no slot


@dataclass(frozen=True, slots=True)
class Place:
    file: str
    line: int | None = None

    def __str__(self) -> str:
        return self.file if self.line is None else f"{self.file}:{self.line}"


@dataclass(frozen=True, slots=True)
class Example:
    tree: Tree
    place: Place
    whole: bool = True  # False once a repair has dropped a node: as a test row it then counts as a miss
    calls: tuple[Call, ...] | None = None  # where the file gave calls; the tree is then found by alignment
    now: datetime | None = None  # what the dates of those calls were counted from
    unmarked: tuple[str, ...] = ()  # slots that its file leaves to be found by their list, regex or type
    template: Template | None = field(default=None, compare=False, repr=False)  # that it was drawn from
    model_labelled: str = ""  # the name of the language model that wrote its calls, if one did


@dataclass(frozen=True, slots=True)
class Finding:
    """A fault in the data, or a repair made to it."""

    severity: Literal["error", "warning"]
    message: str  # the cause, and the remedy or what was done; findings that share it are counted together
    place: Place
    detail: str = ""  # the words or label concerned


@dataclass(frozen=True, slots=True)
class ListedValue:
    """A value, and the other ways to say it."""

    label: str | None  # None where the file gives synonyms for every label at once
    value: str | int | float
    synonyms: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class LabelRegex:
    """What a label's text looks like. The expression is kept as written, and is known to compile."""

    label: str
    regex: str


@dataclass(frozen=True, slots=True)
class LabelType:
    """A built-in type that the file declares for a label."""

    label: str
    type: str  # in the words of the file's own tool, such as "snips/datetime" or "luis/number"


@dataclass(frozen=True, slots=True)
class WrittenTemplate:
    """A template as its file has it, whose rules and lists may be in files that are yet to be read."""

    intent: str
    expression: Expression
    place: Place
    scopes: tuple[Definitions, ...] = ()  # the nearest first
    language: str | None = None
    fixed_slots: Mapping[str, Value] = field(default_factory=dict)
    required: tuple[tuple[str, tuple[object, ...]], ...] = ()  # of the context of its lists' entries
    excluded: tuple[tuple[str, tuple[object, ...]], ...] = ()


@dataclass(frozen=True)
class Dataset:
    """Annotated examples. Iterating gives their trees."""

    examples: tuple[Example, ...] = ()
    findings: tuple[Finding, ...] = ()
    values: tuple[ListedValue, ...] = ()
    regexes: tuple[LabelRegex, ...] = ()
    types: tuple[LabelType, ...] = ()
    languages: tuple[str, ...] = ()  # as its files name them: "de", "en-us"
    tools: tuple[Tool, ...] = ()
    templates: tuple[WrittenTemplate, ...] = ()  # these two become examples, once all files are read
    definitions: tuple[Definitions, ...] = ()

    def __iter__(self) -> Iterator[Tree]:
        return (example.tree for example in self.examples)

    def __len__(self) -> int:
        return len(self.examples)

    def first_row_without_tools(self) -> Example | None:
        """A row of calls that cannot become a tree, since no file gave the tools."""
        return None if self.tools else next((own for own in self.examples if own.calls is not None), None)

    def declared_parts(self) -> list[str]:
        """The names of what it holds beside examples."""
        parts = {
            "value lists": self.values,
            "regexes": self.regexes,
            "label types": self.types,
            "tools": self.tools,
        }
        return [name for name, items in parts.items() if items]


def templates_of(examples: Iterable[Example]) -> list[Template]:
    """Those that any of these examples were drawn from."""
    return list(dict.fromkeys(example.template for example in examples if example.template))


def without_labels(dataset: Dataset, patterns: Sequence[str]) -> list[Example]:
    """The examples in which no label matches any of these shell-style patterns."""
    return [
        example
        for example in dataset.examples
        if not any(
            fnmatchcase(node.label or "", pattern) for pattern in patterns for node in example.tree.walk()
        )
        and (UNLABELLED not in patterns or example.tree.label or example.tree.children)
    ]
