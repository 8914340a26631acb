"""Fuzz every reader: any bytes must give trees or Nestling's own error, in little time and memory.

It needs atheris, and is not part of the test run:
    python tests/fuzz.py CORPUS_FOLDER -max_total_time=600
"""

import atexit
import io
import json
import shutil
import sys
import zipfile
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp

import atheris
import openpyxl
import pyarrow.json
import pyarrow.parquet
from formats.exports import EXPORTS

with atheris.instrument_imports(include=["nestling"]):
    from nestling import NestlingError, formats
    from nestling.cli.convert import Target
    from nestling.formats.catalogue import FORMATS
    from nestling.runtime.manifest import Manifest
    from nestling.scoring import check
    from nestling.settings import Settings, override_from_file
    from nestling.training.networks.word_vectors import read_word_vectors
    from nestling.values.declared import learn_gazetteer

HERE = Path(__file__).parent
SAMPLES = HERE / "formats" / "samples"
GOLD = formats.read(SAMPLES / "trees.txt")
FOLDER = Path(mkdtemp())
FILE = FOLDER / "data"
BOOK, SHEET = io.BytesIO(), "xl/worksheets/sheet1.xml"
workbook = openpyxl.Workbook()
for row in (["text", "intent", "slots"], ["to Ulm", "go", '{"town": "Ulm"}'], [7, True]):
    workbook.active.append(row)
workbook.save(BOOK)
atexit.register(shutil.rmtree, FOLDER)


def read_and_use(path, format=None):
    dataset = formats.scan(path, format=format)
    formats.summarise([*dataset.findings, *check(dataset)])
    learn_gazetteer(dataset, dataset.examples, str.encode)
    for target in Target:
        formats.write(dataset, target)[0].encode()


def read_as_three_files():
    parts = [*FILE.read_bytes().split(b"\f"), b"", b""]
    for name, part in zip(("seq.in", "seq.out", "label"), parts, strict=False):
        (FOLDER / name).write_bytes(part)
    read_and_use(FOLDER / "seq.in")


def read_as_export(names):
    with zipfile.ZipFile(FOLDER / "export.zip", "w") as archive:
        for name, part in zip(names, FILE.read_bytes().split(b"\f"), strict=False):
            archive.writestr(name, part)
    read_and_use(FOLDER / "export.zip")


def read_as_sheet():
    """A workbook's checksums would stop nearly every change, so only its sheet is changed."""
    with zipfile.ZipFile(BOOK) as book, zipfile.ZipFile(FOLDER / "book.xlsx", "w") as changed:
        for name in book.namelist():
            changed.writestr(name, FILE.read_bytes() if name == SHEET else book.read(name))
    read_and_use(FOLDER / "book.xlsx")
    formats.read_messages(FOLDER / "book.xlsx")


READERS = {
    "told": lambda: read_and_use(FILE),
    "three files": read_as_three_files,
    "sheet": read_as_sheet,
    **{f"{name} export": lambda files=files: read_as_export(files) for name, files in EXPORTS.items()},
    "predictions": lambda: formats.read_predictions(FILE, GOLD),
    "messages": lambda: formats.read_messages(FILE),
    "settings": lambda: override_from_file(Settings(), FILE),
    "manifest": lambda: Manifest.from_json(FILE.read_bytes()),
    "vectors": lambda: read_word_vectors(FILE, {"a"}, 2),
    **{name: lambda name=name: read_and_use(FILE, name) for name in FORMATS},
}


def read_one(content):
    """The first byte chooses the reader."""
    if content:
        FILE.write_bytes(content[1:])
        with suppress(NestlingError):
            list(READERS.values())[content[0] % len(READERS)]()


def seeds():
    yield from (("told", path.read_bytes()) for path in SAMPLES.glob("*.*"))
    yield (
        "three files",
        b"\f".join((SAMPLES / "seq" / name).read_bytes() for name in ("seq.in", "seq.out", "label")),
    )
    for name, files in EXPORTS.items():
        yield f"{name} export", "\f".join(map(json.dumps, files.values())).encode()
    yield "sheet", zipfile.ZipFile(BOOK).read(SHEET)
    pyarrow.parquet.write_table(pyarrow.json.read_json(SAMPLES / "genia.jsonl"), FILE, compression="none")
    yield "told", FILE.read_bytes()
    yield from (("predictions", (SAMPLES / name).read_bytes()) for name in ("trees.txt", "native.jsonl"))
    yield (
        "settings",
        b'leave_out = ["a"]\n[training]\nrate = 1\nbetas = [0.9, 0.9]\n[rine]\norder = "top-down"',
    )
    yield "manifest", b'{"format_version": 1, "digest": "0"}'
    yield "vectors", b"1 2\na 0.1 -2\n"


if __name__ == "__main__":
    corpus = Path(sys.argv[1])
    corpus.mkdir(exist_ok=True)
    for number, (reader, content) in enumerate(seeds()):
        (corpus / f"seed-{number}").write_bytes(bytes([list(READERS).index(reader)]) + content)
    atheris.Setup([*sys.argv, "-timeout=10", "-rss_limit_mb=2000"], read_one)
    atheris.Fuzz()
