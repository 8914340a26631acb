"""What Rasa's YAML and Markdown share: blocks of `- ` lines, with `[words](entity)` that may nest."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Any, NamedTuple

from nestling.dataset import ListedValue
from nestling.formats.collector import Collector, intent, slot
from nestling.formats.findings import Fault
from nestling.formats.records import at_line
from nestling.tree import BRACKET_PREFIXES, Label, Span

BLOCK_KINDS = ("intent", "synonym", "regex", "lookup")
LIST_MARKS = ("-", "* ", "+ ")
LOOKUP_FILE = "lookup tables in other files are not read; list the values in place of the path"

_BRACKET = re.compile(r"[\[\]]")
_SHORT_LABEL = re.compile(r"\((?P<name>[^:()\[\]]+)(?::(?P<value>[^)]+))?\)")
_JSON_LABEL = re.compile(r"\{|\[\s*\{")
# What a mistyped annotation leaves behind in the text.
_SLIP = re.compile(
    r"""
    \][({（] | \]\ +\([\w.-]+\)                # a](b)   [a] (b)
    | \([\w.-]+\)\] | \)\[[^\W\d]              # [a(b)]  (a)[b]
    | \{\s*"(entity|role|group|value)" | \[(IN|SL):
    """,
    re.VERBOSE,
)

TEMPLATE = re.compile(r"[(\[][^()\[\]|]*\|[^()\[\]]*[)\]]|(?<!\$)\{[\w:.-]+\}|<[a-z_]+>")
_QUOTED = re.compile("[\"'“‘](.+)[\"'”’]")


class Annotated(NamedTuple):
    text: str
    spans: list[Span]  # parents first
    doubtful: bool  # a bracket was left in the text that looks like a slip


def listed(lines: Iterable[tuple[int, str]], out: Collector) -> Iterator[tuple[int, str]]:
    """The items of numbered lines that each start with a list mark."""
    for number, line in lines:
        line = line.strip()
        if line.startswith(LIST_MARKS):
            yield number, line[1:].strip()
        elif line.startswith("examples:"):
            message = "a block starts among the examples of another; indent it like the first block"
            out.error(Fault(message, line=number))
        elif line:
            with out.at(number):
                out.warn("a line does not start with '- ', and was left out, as Rasa does", line)


def read_block(kind: str, name: str, items: Iterable[tuple[int, str]], out: Collector) -> None:
    if kind == "synonym":
        out.values.append(ListedValue(None, name, tuple(item for _, item in items)))
    elif kind == "lookup":
        out.values += [ListedValue(name, item) for _, item in items]
    elif kind == "regex":
        for number, item in items:
            with out.at(number):
                out.add_regex(name, item)
    else:
        read_examples(name, items, out)


def read_examples(name: str | None, items: Iterable[tuple[int, str]], out: Collector) -> None:
    for number, item in items:
        with out.at(number):
            _read_example(name, item, out)


def report_template(text: str, out: Collector) -> None:
    if TEMPLATE.search(text):
        remedy = "for its variants, move it to a file of templates, under 'intents:'"
        out.warn(f"an example looks like a template, and is learnt as it stands; {remedy}", text)


def _read_example(name: str | None, line: str, out: Collector) -> None:
    text, spans, doubtful = parse_annotated(line)
    if doubtful:
        out.warn("a bracket is not part of a [words](entity) annotation, and was kept as text", line)
    report_template(text, out)
    out.add(text, intent(name), spans, nested=True)
    for span in spans:
        if isinstance(span.value, str):
            out.values.append(ListedValue(span.label.name, span.value, (text[span.start : span.end],)))


def parse_annotated(line: str) -> Annotated:
    """
    >>> text, spans, _ = parse_annotated("[[two](count) teas](item) [sic]")
    >>> text, [(span.label.name, span.start, span.end) for span in spans]
    ('two teas [sic]', [('item', 0, 8), ('count', 0, 3)])
    """
    pieces: list[str] = []
    opened: list[int] = []
    found: list[tuple[int, int, Label, Any]] = []  # from which piece, to which
    position = 0
    while bracket := _BRACKET.search(line, position):
        pieces += [line[position : bracket.start()], bracket[0]]
        position = bracket.end()
        if bracket[0] == "[":
            opened.append(len(pieces) - 1)
        elif opened:
            first = opened.pop()
            labels, position = _labels(line, position)
            found += [(first, len(pieces), label, value) for label, value in labels]
            if labels:
                pieces[first] = pieces[-1] = ""
    pieces.append(line[position:])
    offsets = [0, *accumulate(map(len, pieces))]
    found.sort(key=lambda node: node[0])
    spans = [Span(label, offsets[first], offsets[stop], value=value) for first, stop, label, value in found]
    text = "".join(pieces)
    return Annotated(text, spans, bool(opened or _SLIP.search(text)))


def _labels(line: str, position: int) -> tuple[list[tuple[Label, Any]], int]:
    """The labels and values that follow a closing bracket, if any do, and where they end."""
    if short := _SHORT_LABEL.match(line, position):
        return [_short_label(short)], short.end()
    if line.startswith("(", position):
        raise Fault("an annotation is not finished; write it as [words](entity)", line[position:])
    if not _JSON_LABEL.match(line, position):
        return [], position
    try:
        parsed, end = json.JSONDecoder(object_hook=lambda fields: at_line(0, **fields)).raw_decode(
            line, position
        )
    except ValueError:
        message = (
            'an annotation is not valid JSON; write it as [words]{"entity": "name"}, with straight quotes'
        )
        raise Fault(message, line[position:]) from None
    labels = []
    for entry in at_line(0, entities=parsed if isinstance(parsed, list) else [parsed]).records("entities"):
        if unknown := entry.keys() - {"entity", "role", "group", "value"}:
            raise Fault(
                "an annotation has a key other than entity, role, group and value; correct it", min(unknown)
            )
        label = slot(entry.name("entity"), entry.optional_name("role"), entry.optional_name("group"))
        labels.append((label, entry.get("value")))
    return labels, end


def _short_label(match: re.Match[str]) -> tuple[Label, str | None]:
    name, value = (_unquoted((part or "").strip()) for part in match.group("name", "value"))
    if name == "entity" != match["name"].strip():
        raise Fault(
            'an annotation has JSON in round brackets; write it as [words]{"entity": "name"}', match[0]
        )
    for kind, prefix in BRACKET_PREFIXES.items():
        if value and f"{name}:" == prefix:
            return Label(kind, value), None
    return slot(name), value or None


def _unquoted(written: str) -> str:
    quoted = _QUOTED.fullmatch(written)
    return quoted[1] if quoted else written


def annotate(text: str, spans: Iterable[Span]) -> str:
    """The text with an annotation for each span. Parents come first."""
    marks: dict[int, str] = defaultdict(str)  # by their place in the text
    for label, start, end, _, value, *_ in spans:
        fields = {"entity": label.name, "role": label.role, "group": label.group, "value": value}
        fields = {key: field for key, field in fields.items() if field is not None}
        is_short = len(fields) == 1 and re.fullmatch(r"[\w./-]+", str(label.name))
        suffix = f"({label.name})" if is_short else json.dumps(fields, ensure_ascii=False)
        marks[start] += "["
        marks[end] = f"]{suffix}{marks[end]}"
    return "".join(marks.get(place, "") + character for place, character in enumerate([*text, ""]))
