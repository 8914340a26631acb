"""The file of examples: read once to see how far an earlier run came, and then only added to."""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from nestling import formats
from nestling.calls.tools import Tool
from nestling.dataset import Dataset, Example, Place
from nestling.errors import DataError
from nestling.files import naming
from nestling.formats import call_lines
from nestling.formats.collector import Collector, TooManyErrors
from nestling.formats.findings import Fault
from nestling.formats.source import Source, read_bytes

_ROW_START = b'{"text": "'


def earlier_examples(path: Path, tools: Sequence[Tool]) -> tuple[Example, ...]:
    if not path.exists():
        return ()
    other = f"{path} holds something other than examples of calls, one a line; write to another file"
    if not path.is_file():
        raise DataError(f"{path} is no plain file, so a run could not go on from it; write to another")
    out = Collector(str(path))
    try:
        content = read_bytes(path)
        source = Source.decode(path, content.removesuffix(_torn_end(content)))
        if not source.head:
            return ()
        if not (source.is_json_lines and call_lines.FORMAT.recognises(source)):
            raise DataError(other)
        call_lines.FORMAT.read(source, out)
    except Fault as fault:
        raise DataError(f"{Place(str(path), fault.line)}: {fault.message}") from None
    except TooManyErrors:
        raise DataError(other) from None
    return formats.with_tools(out.dataset(), tools).examples


@contextmanager
def appending(path: Path, warn: Callable[[str], object]) -> Iterator[Callable[[Example], None]]:
    """Gives a function that adds one whole line or nothing. A new file that gets none is removed."""
    is_new = not path.exists()
    with naming(path), path.open("a+b", buffering=0) as file:
        file.seek(0)
        content = file.readall()
        if torn := _torn_end(content):
            warn(f"the last line of {path} was cut short, and is removed")
            file.truncate(len(content) - len(torn))
        elif content and not content.endswith(b"\n"):
            file.write(b"\n")

        def append(example: Example) -> None:
            line, size = formats.write(Dataset((example,)), "calls").text.encode(), file.seek(0, os.SEEK_END)
            try:
                while line:
                    line = line[file.write(line) :]
            except OSError:
                file.truncate(size)
                raise

        try:
            yield append
        finally:
            if is_new and not file.seek(0, os.SEEK_END):
                file.close()
                path.unlink()


def _torn_end(content: bytes) -> bytes:
    """The start of a row that a power cut left unfinished."""
    last = content[max(content.rfind(b"\n"), content.rfind(b"\r")) + 1 :]
    if not _ROW_START.startswith(last[: len(_ROW_START)]):
        return b""
    try:
        json.loads(last)
    except (ValueError, RecursionError):
        return last
    return b""
