"""What a writer had to leave out or change."""

from dataclasses import dataclass, field

from nestling.dataset import Dataset, Example, Finding, Place
from nestling.formats.findings import shorten


@dataclass
class Losses:
    format: str
    findings: list[Finding] = field(default_factory=list)

    def note(self, what: str, example: Example, detail: object = "") -> None:
        message = f"the {self.format} format cannot hold {what}"
        self.findings.append(Finding("warning", message, example.place, shorten(detail)))

    def note_values(self, example: Example) -> None:
        for node in example.tree.walk():
            if node.value is not None:
                self.note("a node's value, which was left out", example, node.value)

    def note_choices(self, example: Example) -> None:
        for node in example.tree.walk():
            if node.choices:
                self.note("a node's choices, which were left out", example, ", ".join(node.choices))

    def note_declarations(self, dataset: Dataset, *held: str) -> None:
        """Name what the dataset has beside its examples, other than the parts that the format holds."""
        if lost := [part for part in dataset.declared_parts() if part not in held]:
            message = f"the {self.format} format cannot hold these, which were left out"
            self.findings.append(Finding("warning", message, Place("output"), ", ".join(lost)))
