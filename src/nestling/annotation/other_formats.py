"""Refusing a file that is not native JSON lines, with the command that converts it."""

import shlex
from itertools import count
from pathlib import Path

from nestling.errors import DataError
from nestling.formats.catalogue import FORMATS
from nestling.formats.findings import Fault
from nestling.formats.source import Source

_JSON_SUFFIXES = ("", ".jsonl", ".ndjson", ".json")


def check_name(path: Path) -> None:
    """Refuse a folder, a device, and a new file whose name promises another format."""
    if path.is_dir():
        raise _not_native(path)
    if path.exists() and not path.is_file():
        raise DataError(f"{path} is no plain file; name one, such as examples.jsonl")
    if path.suffix.lower() not in _JSON_SUFFIXES and not (path.exists() and path.stat().st_size):
        raise DataError(f"examples are written as JSON lines; name the file {path.with_suffix('.jsonl')}")


def check_content(path: Path, head: bytes) -> None:
    """Refuse a file whose first lines are in another format."""
    try:
        source = Source.decode(path, head)
    except Fault as fault:
        if fault.line and head.startswith(b"{"):
            raise DataError(f"{path}:{fault.line}: {fault.message}") from None
        raise _not_native(path) from None
    name = next((format.name for format in FORMATS.values() if format.recognises(source)), None)
    if source.head and name is None and not source.is_json:
        command = ["nestling", "annotate", str(_unused(path.parent, "examples")), "--input", str(path)]
        raise DataError(f"{path} holds no examples. If it holds messages to label:\n  {shlex.join(command)}")
    if source.head and not (name == "json" and source.is_json_lines):
        raise _not_native(path, needs_tools=name == "calls")


def _not_native(path: Path, needs_tools: bool = False) -> DataError:
    converted = _unused(path.parent, path.resolve().stem)
    command = ["nestling", "convert", *["TOOLS"] * needs_tools, str(path), "--to", "json", "-o"]
    return DataError(
        f"{path} is not in Nestling's JSON lines, and no other format is rewritten. Convert it, and annotate "
        f"the new file:\n  {shlex.join([*command, str(converted)])}"
    )


def _unused(folder: Path, stem: str) -> Path:
    """So that the advice, if it is followed twice, replaces nobody's labels."""
    paths = (folder / f"{stem}{f'-{number}' * (number > 1)}.jsonl" for number in count(1))
    return next(path for path in paths if not path.exists())
