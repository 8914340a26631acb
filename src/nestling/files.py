"""Writing a file so that a failure or a kill leaves the earlier one whole."""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from nestling.errors import DataError

PARTIAL_SUFFIX = ".partial"


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` once all of it is on disk, with its owner and mode."""
    partial = path.with_name(f".{path.name}.{os.urandom(4).hex()}{PARTIAL_SUFFIX}")
    try:
        with naming(path), partial.open("wb") as file:
            _copy_rights(path, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _copy_rights(earlier: Path, new: Path) -> None:
    with suppress(OSError):  # there may be no earlier file, and some file systems have no modes
        facts = earlier.stat()
        new.chmod(stat.S_IMODE(facts.st_mode))
        if sys.platform != "win32":
            os.chown(new, facts.st_uid, facts.st_gid)


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """A failure to write, as on a full disk, names no file by itself."""
    try:
        yield
    except OSError as error:
        if error.errno is not None and error.filename is None:
            error.filename = str(path)
        raise


def write_output(path: Path, content: bytes) -> None:
    """To a place that the user named. A link, a pipe or a device is written through, and stays what it is."""
    try:
        # /dev/stdout may lead to a file that the shell has opened.
        if path.parent in (Path("/dev"), Path("/dev/fd")) or (path.exists() and not path.is_file()):
            with open(os.open(path, os.O_WRONLY | os.O_APPEND), "wb") as stream:  # noqa: PTH123
                stream.write(content)
        else:
            with replacing(Path(os.path.realpath(path))) as file:
                file.write(content)
    except OSError as error:
        raise DataError(f"cannot write {path}: {error.strerror}") from None


def discard_output() -> None:
    """After standard output has failed: what it still buffers would fail again, loudly, at the exit."""
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), sys.stdout.fileno())
