"""The lines that `nestling parse` reads, and the tree, answer or error of each."""

import io
import os
import stat
from collections.abc import Callable, Generator, Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from nestling.calls.answers import Answer
from nestling.errors import DataError, NestlingError, TextTooLongError
from nestling.tree import Tree

Result = Tree | Answer | NestlingError
ParseTexts = Callable[[list[str]], Iterable[Result]]

MAX_LINE_BYTES = 2**24
BYTES_WORTH_PROCESSES = 2**18  # a shorter file is done before they have paid for their start
_BYTES_A_BLOCK = 2**13


def is_stored(file: BinaryIO) -> bool:
    """Whether all of it is there already. On Windows, a pipe too says that it is seekable."""
    try:
        return stat.S_ISREG(os.fstat(file.fileno()).st_mode)
    except io.UnsupportedOperation:  # it is in memory
        return True


def texts_of_table(path: Path) -> list[str] | None:
    """A text for each row of a workbook or a Parquet file. None for a file that is read by lines."""
    if not path.is_file():
        return None
    with path.open("rb") as file:
        if not file.read(5).startswith((b"PK\x03\x04", b"PAR1\x15", b"\xd0\xcf\x11\xe0")):
            return None
    from nestling.formats.messages import numbered_texts

    return [text for _, text in numbered_texts(path)]


def read_lines(file: BinaryIO) -> Iterator[bytes]:
    while line := file.readline(MAX_LINE_BYTES + 1):
        rest = line
        while len(rest) > MAX_LINE_BYTES and not rest.endswith(b"\n"):
            rest = file.readline(MAX_LINE_BYTES + 1)
        yield line


def watched_lines(file: BinaryIO) -> Generator[bytes]:
    """The file's lines, with a progress bar that is gone after the last."""
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("Parsing", total=os.fstat(file.fileno()).st_size)
        for line in read_lines(file):
            bar.advance(task, len(line))
            yield line


def parse_in_threads(
    parse_texts: ParseTexts, lines: Iterable[str | bytes], threads: int, in_blocks: bool
) -> Iterator[Result]:
    from nestling.runtime.pools import in_threads

    blocks = _blocks(lines) if in_blocks else ([line] for line in lines)
    return chain.from_iterable(in_threads(partial(_parse_block, parse_texts), blocks, threads))


def parse_in_processes(
    open_parser: Callable[[], ParseTexts], lines: Iterable[str | bytes], processes: int
) -> Iterator[Result]:
    from nestling.runtime.pools import in_processes

    return chain.from_iterable(in_processes(partial(_block_parser, open_parser), _blocks(lines), processes))


def _block_parser(open_parser: Callable[[], ParseTexts]) -> Callable[[list[str | bytes]], list[Result]]:
    return partial(_parse_block, open_parser())


def _parse_block(parse_texts: ParseTexts, block: list[str | bytes]) -> list[Result]:
    texts = list(map(_text_of, block))
    results = iter(parse_texts([text for text in texts if isinstance(text, str)]))
    return [next(results) if isinstance(text, str) else text for text in texts]


def _text_of(line: str | bytes) -> str | NestlingError:
    if isinstance(line, str):
        return line
    if len(line) > MAX_LINE_BYTES:
        return TextTooLongError(f"the line is longer than {MAX_LINE_BYTES:,} bytes; give one text a line")
    try:
        return line.decode("utf-8-sig").rstrip("\r\n")
    except UnicodeDecodeError:
        return DataError("the line is not UTF-8; save the file as UTF-8")


def _blocks(lines: Iterable[str | bytes]) -> Iterator[list[str | bytes]]:
    block, size = [], 0
    for line in lines:
        block.append(line)
        size += len(line)
        if size >= _BYTES_A_BLOCK:
            yield block
            block, size = [], 0
    yield block
