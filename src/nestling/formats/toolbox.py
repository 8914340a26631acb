"""The tools of all the files that are read together: one for each name."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from nestling.calls.tools import Tool
from nestling.calls.validation import CallValidator, json_schema
from nestling.dataset import Example, Finding, Place
from nestling.formats.findings import shorten

DETAIL_LENGTH = 200  # a parameter's whole path, and what is wrong with it


class Definition(NamedTuple):
    tool: Tool
    place: Place
    may_differ: bool = False  # in a benchmark, each row is a problem of its own, with its own tools


@dataclass
class Toolbox:
    definitions: list[Definition] = field(default_factory=list)

    def tools(self) -> tuple[tuple[Tool, ...], list[Finding]]:
        """The first tool of each name, and a finding for each that differs from it."""
        first: dict[str, Definition] = {}
        findings = []
        for definition in sorted(self.definitions, key=lambda definition: definition.may_differ):
            tool, place, may_differ = definition
            earlier = first.setdefault(tool.name, definition)
            if earlier.tool == tool or json_schema(earlier.tool) == json_schema(tool):
                continue
            detail = f"{shorten(tool.name)}, first at {earlier.place}"
            if may_differ:
                message = "a row defines a tool anew, and the first definition is kept"
                findings.append(Finding("warning", message, place, detail))
            else:
                message = "two different tools have one name; make them the same, or rename one"
                findings.append(Finding("error", message, place, detail))
        return tuple(definition.tool for definition in first.values()), findings


def split_by_validity(
    examples: Iterable[Example], tools: Iterable[Tool]
) -> tuple[list[Example], list[Finding]]:
    """The examples whose calls fit these tools, and an error for each fault of the others."""
    validator = CallValidator(tools)
    valid, findings = [], []
    for example in examples:
        violations = [found for call in example.calls or () for found in validator.violations(call)]
        for message, detail in violations:
            findings.append(Finding("error", message, example.place, shorten(detail, DETAIL_LENGTH)))
        if not violations:
            valid.append(example)
    return valid, findings
