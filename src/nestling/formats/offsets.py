"""Character offsets as annotation tools write them. One may count an emoji as two, or a CRLF as one."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from itertools import combinations
from typing import NamedTuple

from nestling.formats.brackets import unspaced
from nestling.formats.collector import Collector
from nestling.formats.findings import Fault
from nestling.formats.records import Record
from nestling.tree import Label, Span
from nestling.words import word_spans


class _Habit(NamedTuple):
    """A way in which a tool's count differs from that of code points."""

    pattern: str
    excess: int  # of the tool's count, at each match
    converted: str
    doubtful: str


_HABITS = (
    _Habit(
        "[\U00010000-\U0010ffff]",
        1,
        "offsets count an emoji as two (UTF-16 units), and were converted",
        "the file does not show if offsets count an emoji as one or two; one was assumed, so check them",
    ),
    _Habit(
        "\r\n",
        -1,
        "offsets count a CRLF line end as one, and were converted",
        "the file does not show if offsets count a CRLF as one or two; two was assumed, so check them",
    ),
)
_Readings = dict[tuple[_Habit, ...], list["Mark"]]  # the marks in code points, if the tool has these habits


class Mark(NamedTuple):
    """A span in units not yet known."""

    span: Span
    quote: str | None = None  # the span's text, where the file repeats it


class Marked(NamedTuple):
    text: str
    root: Label
    marks: list[Mark]
    parents_first: bool = False  # the file says what sits in what
    whole: bool = True  # False once a span has been dropped


def read_marked(
    records: Iterable[Record | Fault], parse: Callable[[Record, Collector], Marked | None], out: Collector
) -> None:
    """Add an example for each record. Where one alone does not show its units, the rest of the file may."""
    parsed: list[tuple[int, Marked, list[_Habit], _Readings]] = []

    def gather(record: Record, out: Collector) -> None:
        if marked := parse(record, out):
            habits = [habit for habit in _HABITS if _recounted(marked, (habit,)) != marked.marks]
            parsed.append((record.line, marked, habits, _readings(marked, habits)))

    out.each(records, gather)
    shown: dict[_Habit, set[bool]] = {habit: set() for habit in _HABITS}
    for *_, habits, readings in parsed:
        for habit in habits:
            if len(possible := {habit in reading for reading in readings}) == 1:
                shown[habit] |= possible
    for line, marked, habits, readings in parsed:
        with out.at(line):
            spans = [_under_quote(marked.text, mark, out) for mark in _choose(readings, habits, shown, out)]
            spans = [_without_plain_value(marked.text, span) for span in spans]
            if not marked.parents_first:
                # Labels on one span then nest the same way, whichever was clicked first.
                spans.sort(key=lambda span: str(span.label))
            out.add(marked.text, marked.root, spans, whole=marked.whole)


def from_utf16(marked: Marked) -> Marked:
    """For a file that says how it counts."""
    return marked._replace(marks=_recounted(marked, _HABITS[:1]))


def inside(parent: Span, start: int, end: int, quote: str | None, text: str, line: int) -> tuple[int, int]:
    """Wit.ai counts an inner entity's offsets from its parent's start. Other files count from the text's."""
    places = [(parent.start + start, parent.start + end), (start, end)]
    fitting = [(first, last) for first, last in places if parent.start <= first <= last <= parent.end]
    if not fitting:
        raise Fault("an entity reaches outside its parent; correct its offsets", quote or "", line)
    return max(fitting, key=lambda place: text[slice(*place)] == quote)


def _recounted(marked: Marked, habits: tuple[_Habit, ...]) -> list[Mark]:
    steps = sorted(
        (match.end(), habit.excess) for habit in habits for match in re.finditer(habit.pattern, marked.text)
    )
    if not steps:
        return marked.marks
    ends, excesses = [], [0]  # where each match ends by the tool's count, and how far ahead that then is
    for end, excess in steps:
        excesses.append(excesses[-1] + excess)
        ends.append(end + excesses[-1])

    def moved(offset: int) -> int:
        return offset - excesses[bisect_right(ends, offset)]

    return [
        Mark(span._replace(start=moved(span.start), end=moved(span.end)), quote)
        for span, quote in marked.marks
    ]


def _readings(marked: Marked, habits: list[_Habit]) -> _Readings:
    """The ways of counting that fit best."""
    if not habits:
        return {(): marked.marks}
    words = list(word_spans(marked.text))
    starts, ends = {start for start, _ in words}, {end for _, end in words}

    def cuts(span: Span) -> int:
        """Edges that are not a word's. A space at the edge, as a mouse often selects, does not count."""
        start = span.start + marked.text.startswith(" ", span.start)
        end = span.end - marked.text.endswith(" ", 0, span.end)
        return (start not in starts) + (end not in ends) if start < end else 2

    def misfit(marks: list[Mark]) -> tuple[int, int]:
        wrong = sum(mark.span.end > len(marked.text) or not _is_quoted(marked.text, mark) for mark in marks)
        return wrong, sum(cuts(span) for span, _ in marks)

    ways = (way for count in range(len(habits) + 1) for way in combinations(habits, count))
    readings = {way: _recounted(marked, way) for way in ways}
    least = min(map(misfit, readings.values()))
    return {way: marks for way, marks in readings.items() if misfit(marks) == least}


def _choose(
    readings: _Readings, habits: list[_Habit], shown_by_file: dict[_Habit, set[bool]], out: Collector
) -> list[Mark]:
    ways = list(readings)
    for habit in habits:
        possible = {habit in way for way in ways}
        possible = possible if len(possible) == 1 else shown_by_file[habit]
        if possible == {True}:
            out.warn(habit.converted)
        elif len(possible) != 1 and any(readings[way] != readings[ways[0]] for way in ways):
            out.warn(habit.doubtful)
        ways = [way for way in ways if (habit in way) == (possible == {True})]
    return readings[ways[0]]


def _is_quoted(text: str, mark: Mark) -> bool:
    if mark.quote is None:
        return True
    found = unspaced(text[mark.span.start : mark.span.end])
    # Some tools escape line ends twice.
    return found in (unspaced(mark.quote), unspaced(mark.quote.replace("\\n", "")))


def _under_quote(text: str, mark: Mark, out: Collector) -> Span:
    span, quote = mark
    if not quote or _is_quoted(text, mark):
        return span
    around = min(max(span.start, 0), len(text))
    found = [at for at in (text.rfind(quote, 0, around + len(quote)), text.find(quote, around)) if at >= 0]
    if not found:
        raise Fault("the text given for a span is nowhere in the example; correct or remove the span", quote)
    if text.count(quote) == 1:
        out.warn("a span's offsets miss the text given for it; it was moved to that text", quote)
    else:
        message = "a span's offsets miss the text given for it, which is there more than once"
        out.warn(f"{message}; the nearest was taken, so check it", quote)
    start = min(found, key=lambda at: abs(at - around))
    return span._replace(start=start, end=start + len(quote))


def _without_plain_value(text: str, span: Span) -> Span:
    """Some tools repeat every span's text as its value."""
    is_plain = span.value is not None and span.value == text[span.start : span.end]
    return span._replace(value=None) if is_plain else span
