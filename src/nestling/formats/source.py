"""One file's text, seen as lines or as JSON records."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from nestling.dataset import Place
from nestling.errors import DataError
from nestling.formats.archives import ZIP, Allowance
from nestling.formats.findings import Fault
from nestling.formats.parquet import PARQUET, read_parquet
from nestling.formats.records import Record, parse_json
from nestling.formats.tables import Table
from nestling.formats.workbooks import SAVE_AS_XLSX, is_workbook, read_sheets

if TYPE_CHECKING:
    from nestling.formats.folders import Folder

MAX_FILE_BYTES = 256 * 2**20
MAX_LINE_LENGTH = 20_000_000
SAMPLE_SIZE = 50  # how many lines or records tell a file's format

# As Java writes one, and as one of Snips's benchmark files has it.
_EMOJI_IN_HALVES = re.compile(rb"\xed[\xa0-\xaf][\x80-\xbf]\xed[\xb0-\xbf][\x80-\xbf]")
_PACKED = {
    **dict.fromkeys(ZIP, "the file is a zip; unzip it, and name what it holds"),
    b"\x1f\x8b": "the file is compressed with gzip; unpack it first",
    b"\xd0\xcf\x11\xe0": SAVE_AS_XLSX,  # an .xls, or a workbook with a password
}


def read_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        pieces = iter(lambda: file.read(2**20), b"")  # a pipe does not tell its size beforehand
        content = b"".join(islice(pieces, MAX_FILE_BYTES // 2**20 + 1))
    if len(content) > MAX_FILE_BYTES:
        raise Fault(f"the file is larger than {MAX_FILE_BYTES // 2**20} MB; split it into several")
    return content


def read_tables(content: bytes, allowance: Allowance | None = None) -> list[Table] | None:
    """None for a file that is neither a workbook nor Parquet."""
    if content.startswith(PARQUET):
        return [read_parquet(content, allowance or Allowance())]
    return read_sheets(content, allowance or Allowance()) if is_workbook(content) else None


@dataclass(frozen=True)
class Source:
    path: Path  # which may lead into a zip
    text: str  # every line end is "\n"
    folder: Folder | None = None  # the folder or zip that the user named, if not this file itself
    table: Table | None = None  # what the text was made from, with a line for each row

    @property
    def in_folder(self) -> bool:
        """If so, it is perhaps not data at all."""
        return self.folder is not None

    @classmethod
    def open(cls, path: Path) -> Source:
        """Like `load`, for a file that is of no use unless it can be read."""
        try:
            return cls.load(path)
        except Fault as fault:
            raise DataError(f"{Place(str(path), fault.line)}: {fault.message}") from None
        except OSError as error:
            raise DataError(f"cannot read {path}: {error.strerror}") from None

    @classmethod
    def load(cls, path: Path) -> Source:
        content = read_bytes(path)
        if (tables := read_tables(content)) is None:
            return cls.decode(path, content)
        table, *others = [table for table in tables if not table.is_hidden] or [Table([])]
        if others:
            raise Fault("the workbook has several sheets; hide or remove all but the one to read")
        return cls(path, table.text(), table=table)

    @classmethod
    def decode(cls, path: Path, content: bytes, folder: Folder | None = None) -> Source:
        for start, message in _PACKED.items():
            if content.startswith(start):
                raise Fault(message)
        not_text = "the file is not UTF-8 text; save it as UTF-8 (from a spreadsheet, as 'CSV UTF-8')"
        try:
            content = _EMOJI_IN_HALVES.sub(_joined, content)
            text = content.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
        except UnicodeDecodeError as error:
            raise Fault(not_text, line=content.count(b"\n", 0, error.start) + 1) from None
        if "\0" in text[:4]:
            raise Fault(not_text)
        source = cls(path, text, folder)
        for number, line in source.lines() if len(text) > MAX_LINE_LENGTH else ():
            if len(line) > MAX_LINE_LENGTH:
                raise Fault(f"the line is longer than {MAX_LINE_LENGTH:,} characters; split it", line=number)
        return source

    def lines(self) -> Iterator[tuple[int, str]]:
        """Numbered lines. Unlike `str.splitlines`, this takes U+2028 and its kin for part of a text."""
        start, number = 0, 1
        while start < len(self.text):
            end = self.text.find("\n", start)
            end = len(self.text) if end < 0 else end
            yield number, self.text[start:end]
            start, number = end + 1, number + 1

    def filled_lines(self) -> Iterator[tuple[int, str]]:
        return ((number, line) for number, line in self.lines() if line.strip())

    @cached_property
    def head(self) -> list[str]:
        """The first lines that hold anything."""
        return [line for _, line in islice(self.filled_lines(), SAMPLE_SIZE)]

    @cached_property
    def is_json_lines(self) -> bool:
        first, second = (line.strip() for line in [*self.head, "", ""][:2])
        if re.match(r"""\{\s*["'}]""", first) and first.endswith("}"):
            return True
        # One broken line must not hide the format, but a document may also hold an object on each line.
        return second.startswith('{"') and second.endswith("}") and not first.endswith(("[", "{", ",", ":"))

    @cached_property
    def is_json(self) -> bool:
        return (
            self.is_json_lines or re.match(r"""\s*(\[\s*)?\{\s*["'}]|\s*\[\s*\]\s*$""", self.text) is not None
        )

    def records(self) -> Iterator[Record | Fault]:
        """The objects of JSON lines, or of one JSON document, with a fault in the place of a broken one."""
        if not self.is_json_lines:
            yield from self._document
            return
        for number, line in self.filled_lines():
            yield from _parse(line, number)

    @cached_property
    def _document(self) -> list[Record] | list[Fault]:
        return _parse(self.text, 1)

    @cached_property
    def sample(self) -> list[Record]:
        """The first records, or none where the file is not JSON."""
        records = islice(self.records(), SAMPLE_SIZE) if self.is_json else ()
        return [record for record in records if isinstance(record, Record)]

    def has_keys(self, *keys: str) -> bool:
        """Whether one of the first records has all these keys."""
        return any(all(key in record for key in keys) for record in self.sample)


def _joined(halves: re.Match[bytes]) -> bytes:
    return (
        halves[0].decode(errors="surrogatepass").encode("utf-16", "surrogatepass").decode("utf-16").encode()
    )


def _parse(text: str, line: int) -> list[Record] | list[Fault]:
    try:
        return parse_json(text, line)
    except Fault as fault:
        return [fault]
