"""The file of examples. Each change is made to what is on disk at that moment, and touches one line."""

import os
import sys
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from nestling.annotation.lines import Line, written
from nestling.annotation.other_formats import check_content, check_name
from nestling.errors import DataError, NestlingError
from nestling.files import replacing
from nestling.formats.findings import Fault
from nestling.formats.source import SAMPLE_SIZE, read_bytes
from nestling.tree import Tree

_HEAD = 2 * SAMPLE_SIZE  # the lines that tell the format, of which some may be blank
_ATTEMPTS = 20
_CHANGED_ELSEWHERE = "this example has been changed or removed elsewhere, and was left so"


class ConflictError(NestlingError):
    """The file has changed since the page read it."""

    def __init__(self, message: str, theirs: Line | None = None) -> None:
        super().__init__(message)
        self.theirs = theirs


class Change(NamedTuple):
    before: Line | None
    after: Line | None
    position: int


class _Overtaken(Exception):
    """Another program wrote while the new file was being made."""


class ExampleFile:
    """For one thread at a time."""

    def __init__(self, path: Path) -> None:
        check_name(path)
        self.path = path
        self.lines: list[Line] = []  # all of them, blank and broken ones too
        self.by_text: dict[str, Line] = {}
        self.version = 0
        self._content = b""
        self._by_content: dict[bytes, Line] = {}
        self.refresh()
        with self._writing(), path.open("ab"):  # so that it fails before any work is done
            pass

    def refresh(self) -> None:
        """Only the lines that are new are parsed."""
        if (content := self._read()) == self._content:
            return
        if len(self.lines) > _HEAD and self._content.endswith(b"\n") and content.startswith(self._content):
            added = [self._line(own) for own in content[len(self._content) :].splitlines()]
        else:
            contents = content.removeprefix(BOM_UTF8).splitlines()
            check_content(self.path, b"\n".join(contents[:_HEAD]))
            added = [self._line(own) for own in contents]
            self.lines, self._by_content, self.by_text = [], {}, {}
        self.lines += added
        self._by_content |= {line.content: line for line in added}
        self.by_text |= {line.tree.text: line for line in added if line.tree}
        self._content = content
        self.version += 1

    def has(self, line: Line | None) -> bool:
        return line is not None and line.content in self._by_content

    def find(self, id: str | None) -> Line | None:
        return next((line for line in self.lines if line.id == id), None) if id else None

    def save(self, tree: Tree, replaces: str | None = None) -> Change | None:
        """None if the file has just this tree already. Another tree of the text is replaced only by name."""
        with self._writing():
            self.refresh()
            earlier = self.find(replaces)
            if (theirs := earlier or self.by_text.get(tree.text)) and theirs.tree == tree:
                return None
            if theirs and not earlier:
                raise ConflictError("the file now has another tree for this text", theirs)
            return self._apply(earlier, Line.read(written(tree, earlier)))

    def delete(self, id: str) -> Change:
        with self._writing():
            self.refresh()
            if (line := self.find(id)) is None:
                raise ConflictError(_CHANGED_ELSEWHERE)
            return self._apply(line, None)

    def undo(self, change: Change) -> None:
        with self._writing():
            self.refresh()
            self._apply(change.after, change.before, change.position)

    def redo(self, change: Change) -> None:
        with self._writing():
            self.refresh()
            self._apply(change.before if self.has(change.before) else None, change.after)

    def _line(self, content: bytes) -> Line:
        return self._by_content.get(content) or Line.read(content)

    def _apply(self, before: Line | None, after: Line | None, index: int | None = None) -> Change:
        for _ in range(_ATTEMPTS):
            try:
                if before is None and after and (index is None or index >= len(self.lines)):
                    self._append(after)
                    return Change(None, after, len(self.lines))
                return self._rewrite(before, after, index or 0)
            except _Overtaken:
                continue
            finally:
                self.refresh()
        raise ConflictError(f"another program keeps writing to {self.path}; try again")

    def _append(self, line: Line) -> None:
        is_open = self._content.removeprefix(BOM_UTF8)[-1:] not in b"\r\n"
        rest = self._line_end * is_open + line.content + self._line_end
        with self.path.open("ab", buffering=0) as file:
            size = file.tell()
            try:
                while rest:
                    rest = rest[file.write(rest) :]
                os.fsync(file.fileno())
            except OSError:  # as on a full disk
                file.truncate(size)
                raise

    def _rewrite(self, before: Line | None, after: Line | None, index: int) -> Change:
        mark = BOM_UTF8 * self._content.startswith(BOM_UTF8)
        rows = self._content.removeprefix(mark).splitlines(keepends=True)
        if before is not None:
            if not self.has(before):
                raise ConflictError(_CHANGED_ELSEWHERE)
            index = [line.content for line in self.lines].index(before.content)
        rows[index : index + (before is not None)] = [after.content + self._line_end] if after else []
        with replacing(self.path.resolve()) as file:
            file.write(b"".join([mark, *rows]))
            file.flush()
            os.fsync(file.fileno())  # the slow part, so that the look below is the last moment's
            if self._read() != self._content:
                raise _Overtaken
        return Change(before, after, index)

    @property
    def _line_end(self) -> bytes:
        return b"\r\n" if self._content.partition(b"\n")[0].endswith(b"\r") else b"\n"

    def _read(self) -> bytes:
        try:
            return read_bytes(self.path)
        except FileNotFoundError:
            return b""
        except Fault as fault:
            raise DataError(f"{self.path}: {fault.message}") from None
        except OSError as error:
            raise DataError(f"cannot read {self.path}: {error.strerror}") from None

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            with _holding(self.path.resolve().parent):
                yield
        except OSError as error:
            raise DataError(f"cannot write {self.path}: {error.strerror}") from None


@contextmanager
def _holding(folder: Path) -> Iterator[None]:
    """Against another `annotate`. The lock is on the folder, since a rewritten file is a new one."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # some network file systems have no locks
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
