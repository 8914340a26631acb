"""Zips, read in place. A workbook is one too, and has the same limits."""

import io
import zipfile
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from nestling.formats.findings import Fault

ZIP = (b"PK\x03\x04", b"PK\x05\x06")  # how one starts, with members and without
MAX_MEMBERS = 50_000
MAX_INFLATED_BYTES = 256 * 2**20

DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, OverflowError)
_DAMAGED = "the zip is damaged or cut short; download it again"
_ENCRYPTED, _HAS_UTF8_NAME = 0x1, 0x800


@dataclass
class Allowance:
    """What one file may still unpack to, with the workbooks and Parquet files inside it."""

    left: int = field(default_factory=lambda: MAX_INFLATED_BYTES)

    def spend(self, size: int) -> None:
        self.left -= size
        if self.left < 0:
            raise Fault(f"unpacked, the file is larger than {MAX_INFLATED_BYTES // 2**20} MB; split it")


def open_zip(content: bytes, allowance: Allowance) -> zipfile.ZipFile:
    """Python inflates no member past its declared size, so the declared sizes hold the real ones."""
    too_many = f"the zip has more than {MAX_MEMBERS:,} files; unzip it, and name those that hold examples"
    if content.count(b"PK\x01\x02") > 2 * MAX_MEMBERS:  # known before their entries fill the memory
        raise Fault(too_many)
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
    except DAMAGE as error:
        raise Fault(_DAMAGED, error) from None
    entries = archive.infolist()
    if len(entries) > MAX_MEMBERS:
        raise Fault(too_many)
    allowance.spend(sum(entry.file_size for entry in entries))
    for entry in entries:
        if entry.flag_bits & _ENCRYPTED:
            raise Fault("the zip has a password; unzip it, and name the folder", entry.filename)
        # The other methods are inflated in one step, whatever their declared size.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Fault("the zip is packed in an unusual way; unzip it, and name the folder", entry.filename)
    return archive


def members(archive: zipfile.ZipFile) -> dict[PurePosixPath, zipfile.ZipInfo]:
    found: dict[PurePosixPath, zipfile.ZipInfo] = {}
    for entry in archive.infolist():
        name = _name(entry).replace("\\", "/")  # as some Windows tools write it
        path = PurePosixPath(*(part for part in name.split("/") if part != ".."))
        if not name.endswith("/") and path.parts and found.setdefault(path, entry) is not entry:
            raise Fault("the zip has two files of one name; unzip it, and keep the right one", path)
    return found


def _name(entry: zipfile.ZipInfo) -> str:
    """A Mac writes names in UTF-8, and does not say so."""
    if not entry.flag_bits & _HAS_UTF8_NAME:
        with suppress(UnicodeError):
            return entry.filename.encode("cp437").decode()
    return entry.filename


def inflate(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    try:
        with archive.open(entry) as file:
            return file.read(entry.file_size + 1)  # with no size, all is inflated before it is cut
    except DAMAGE as error:
        raise Fault(_DAMAGED, error) from None
