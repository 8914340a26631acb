"""Faults in data: how a reader raises one, and how many are put into a few lines."""

from collections.abc import Iterable

from nestling.dataset import Finding, Place

PLACES_SHOWN = 3
DETAIL_LENGTH = 80


class Fault(Exception):
    """Ends the reading of one example or file. It becomes an error finding, and never reaches a caller."""

    def __init__(self, message: str, detail: object = "", line: int | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.detail = shorten(detail)
        self.line = line

    def finding(self, place: Place) -> Finding:
        return Finding("error", self.message, Place(place.file, self.line or place.line), self.detail)


def shorten(detail: object, length: int = DETAIL_LENGTH) -> str:
    text = str(detail)
    return text if len(text) <= length else text[: length - 1] + "…"


def summarise(findings: Iterable[Finding], places: int = PLACES_SHOWN) -> list[str]:
    """One line for each kind of finding, errors first, with its count and its first places."""
    kinds: dict[tuple[str, str], list[Finding]] = {}
    for finding in sorted(findings, key=lambda finding: finding.severity != "error"):
        kinds.setdefault((finding.severity, finding.message), []).append(finding)
    return [_line(alike, places) for alike in kinds.values()]


def _line(alike: list[Finding], places: int) -> str:
    if len(alike) == 1:
        return f"{alike[0].place}: {alike[0].message}{_detail(alike[0])}"
    shown = [f"{finding.place}{_detail(finding)}" for finding in alike[:places]]
    if len(alike) > places:
        shown.append(f"and {len(alike) - places:,} more")
    return f"{len(alike):,} times, {alike[0].message}: {', '.join(shown)}"


def _detail(finding: Finding) -> str:
    return f" ({finding.detail!r})" if finding.detail else ""  # repr keeps control codes out of a terminal
