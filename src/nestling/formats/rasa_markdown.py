"""Rasa's older Markdown form: `## intent:name`, then an example a line."""

import re
from collections.abc import Iterator

from nestling.formats.collector import Collector
from nestling.formats.findings import Fault
from nestling.formats.format import Format
from nestling.formats.rasa_markup import BLOCK_KINDS, LIST_MARKS, LOOKUP_FILE, listed, read_block
from nestling.formats.source import Source

_HEADING = re.compile(rf"\s*## *(?P<kind>{'|'.join(BLOCK_KINDS)}) *: *(?P<name>\S.*)", re.IGNORECASE)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)


def _read(source: Source, out: Collector) -> None:
    text, comments = _COMMENT.subn(lambda comment: "\n" * comment[0].count("\n"), source.text)
    if comments:
        out.skip("comments")
    blocks: list[tuple[int, re.Match[str], list[tuple[int, str]]]] = []
    for number, line in Source(source.path, text).filled_lines():
        if heading := _HEADING.match(line):
            blocks.append((number, heading, []))
        elif blocks and not line.lstrip().startswith("##"):
            blocks[-1][-1].append((number, line))
        elif line.startswith("# "):
            out.skip("titles")
        else:
            out.error(
                Fault("expected a heading such as '## intent:name'; correct or remove the line", line, number)
            )
    for number, heading, lines in blocks:
        kind, name = heading["kind"].lower(), heading["name"].strip()
        if not lines:
            with out.at(number):
                out.warn("a block has no examples", name)
        read_block(kind, name, listed(_without_files(lines, out) if kind == "lookup" else lines, out), out)


def _without_files(lines: list[tuple[int, str]], out: Collector) -> Iterator[tuple[int, str]]:
    """In a lookup table, Rasa takes a line with no list mark for the path of a file of values."""
    for number, line in lines:
        if line.strip().startswith(LIST_MARKS):
            yield number, line
        else:
            with out.at(number):
                out.warn(LOOKUP_FILE, line.strip())


FORMAT = Format("rasa-markdown", lambda source: any(map(_HEADING.match, source.head)), _read)
