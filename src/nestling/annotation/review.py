"""The file as the second view shows it: counts, findings and a search, for one version of the file."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from nestling.annotation.lines import Line, searchable
from nestling.calls.tools import Tool
from nestling.dataset import Dataset, Example, Finding, Place
from nestling.scoring import check

_PAGE_SIZE = 25
_DETAILS_SHOWN = 20


class Search(NamedTuple):
    words: str = ""
    label: str = ""
    finding: str = ""  # its message
    page: int = 0


class Review:
    def __init__(self, name: str, lines: Sequence[Line], tools: Sequence[Tool]) -> None:
        numbered = list(enumerate(lines, 1))
        self._rows = [(number, line) for number, line in reversed(numbered) if line.tree]
        self._counts = Counter(label for line in lines for label in line.labels)
        examples = tuple(Example(line.tree, Place(name, number)) for number, line in numbered if line.tree)
        findings = [
            replace(own, place=Place(name, number)) for number, line in numbered for own in line.findings
        ]
        findings += check(Dataset(examples, tools=tuple(tools)))
        self._by_message: dict[str, list[Finding]] = {}
        self._by_line: dict[int | None, list[Finding]] = {}
        for finding in sorted(findings, key=lambda own: own.severity != "error"):
            self._by_message.setdefault(finding.message, []).append(finding)
            self._by_line.setdefault(finding.place.line, []).append(finding)

    def page(self, search: Search) -> dict[str, Any]:
        found = self._matching(search)
        page = max(0, min(search.page, (len(found) - 1) // _PAGE_SIZE))
        rows = [
            {"id": line.id, "line": number, "tree": line.tree.to_dict(), "findings": self._remarks(number)}
            for number, line in found[page * _PAGE_SIZE :][:_PAGE_SIZE]
            if line.tree
        ]
        return {"rows": rows, "found": len(found), "page": page, "page_size": _PAGE_SIZE, **self._summary()}

    def _matching(self, search: Search) -> list[tuple[int, Line]]:
        """With their numbers, the last line first."""
        rows = self._rows
        if search.label:
            wanted = {label for label in self._counts if str(label) == search.label}
            rows = [row for row in rows if row[1].labels & wanted]
        if search.finding:
            numbers = {own.place.line for own in self._by_message.get(search.finding, ())}
            rows = [row for row in rows if row[0] in numbers]
        for word in searchable(search.words).split():
            rows = [row for row in rows if word in row[1].searched]
        return rows

    def _remarks(self, number: int) -> list[dict[str, str]]:
        return [{"message": own.message, "detail": own.detail} for own in self._by_line.get(number, ())]

    def _summary(self) -> dict[str, Any]:
        ranked = sorted(self._counts, key=lambda label: (label.kind, -self._counts[label], str(label)))
        labels = [
            {"key": str(label), "kind": label.kind, "label": label.name, "count": self._counts[label]}
            for label in ranked
        ]
        listed = {number for number, _ in self._rows}
        findings = [
            {
                "message": message,
                "severity": alike[0].severity,
                "count": len(alike),
                # Those that no example in the list can show: a broken line, or a tool that nothing calls.
                "unlisted": [
                    {"line": own.place.line, "detail": own.detail}
                    for own in alike
                    if own.place.line not in listed
                ][:_DETAILS_SHOWN],
            }
            for message, alike in self._by_message.items()
        ]
        return {"labels": labels, "findings": findings}
