"""Writing a split into a folder that may hold an earlier one, or the user's own files of the same names."""

import hashlib
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from nestling import formats
from nestling.errors import DataError
from nestling.files import replacing
from nestling.splitting.contents import NAMES, declarations_of

_RECORD = ".nestling-split"  # the digest and name of each file that the last split wrote


def write_split(folder: Path, files: Mapping[str, str], sources: Sequence[Path]) -> None:
    """It replaces or removes only what an earlier split wrote, and nobody has changed since."""
    recorded = (folder / _RECORD).read_bytes().splitlines() if (folder / _RECORD).exists() else []
    there = {name: (folder / name).read_bytes() for name in NAMES if (folder / name).exists()}
    earlier = {name for name, content in there.items() if _entry(name, content) in recorded}
    read = {name for name in NAMES if _lies_in(folder / name, sources)}

    new = {name: text.encode() for name, text in files.items()}
    for name, text in files.items():
        path = folder / name
        if name in there and _holds_the_same(path, text):
            del new[name]
        elif name in read:
            raise DataError(f"{path} would lie among the data that is read; choose another folder")
        elif name in there and name not in earlier:
            raise DataError(f"{path} is there already, with other content; move it, or choose another folder")
    stale = earlier - read - files.keys()
    written = {name: there[name] for name in earlier - stale} | new
    new[_RECORD] = b"".join(_entry(name, written[name]) + b"\n" for name in sorted(written))

    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:  # all are written before any is replaced, or two splits could be mixed
        for name, content in new.items():
            file = stack.enter_context(replacing(folder / name))
            file.write(content)
            file.flush()
    for name in stale:
        (folder / name).unlink()


def _entry(name: str, content: bytes) -> bytes:
    return f"{hashlib.sha256(content).hexdigest()}  {name}".encode()


def _lies_in(path: Path, sources: Sequence[Path]) -> bool:
    return any(path.resolve().is_relative_to(source.resolve()) for source in sources)


def _holds_the_same(path: Path, text: str) -> bool:
    """The user's own tools or lists may say the same in other words."""
    if path.read_bytes() == text.encode():
        return True
    there = formats.scan(path)
    return not there.examples and declarations_of(there, (), lambda _: None).get(path.name) == text
