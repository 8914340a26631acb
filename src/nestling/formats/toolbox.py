"""The tools of all the files that are read together: one for each name."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from nestling.calls.tools import Tool
from nestling.calls.validation import CallValidator, json_schema
from nestling.dataset import Dataset, Finding, Place
from nestling.formats.findings import shorten

DETAIL_LENGTH = 200  # a parameter's whole path, and what is wrong with it


class Definition(NamedTuple):
    tool: Tool
    place: Place
    may_differ: bool = False  # in a benchmark, each row is a problem of its own, with its own tools


@dataclass
class Toolbox:
    definitions: list[Definition] = field(default_factory=list)
    named: set[str] = field(default_factory=set)  # also the tools that have faults

    def added_to(self, dataset: Dataset) -> Dataset:
        """The dataset with these tools, and an error in the place of each example that does not fit them."""
        tools, findings = self._distinct()
        if not tools:
            return dataset
        validator, valid = CallValidator(tools.values()), []
        faulty = self.named - tools.keys()  # each has its own error, which its calls need not repeat
        for example in dataset.examples:
            calls = [call for call in example.calls or () if call.name not in faulty]
            violations = [found for call in calls for found in validator.violations(call)]
            for message, detail in violations:
                findings.append(Finding("error", message, example.place, shorten(detail, DETAIL_LENGTH)))
            if not violations and len(calls) == len(example.calls or ()):
                valid.append(example)
        return replace(
            dataset, examples=tuple(valid), findings=(*dataset.findings, *findings), tools=(*tools.values(),)
        )

    def _distinct(self) -> tuple[dict[str, Tool], list[Finding]]:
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
        return {name: definition.tool for name, definition in first.items()}, findings
